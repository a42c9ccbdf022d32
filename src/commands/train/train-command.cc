#include "commands/train/train-command.h"

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/checksum.h"
#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "base/stop-signals.h"
#include "base/stopwatch.h"
#include "base/strings.h"
#include "commands/train/encoder-stage.h"
#include "commands/train/lm-graph-builder.h"
#include "commands/train/network-plan.h"
#include "commands/train/training-corpus.h"
#include "commands/train/training-sources.h"
#include "commands/train/validation.h"
#include "commands/train/work-directory.h"
#include "io/file-group.h"
#include "io/files.h"
#include "model/lstm/nnet-file.h"
#include "train/checkpoint.h"
#include "train/parallel/launch.h"
#include "train/trainer.h"

namespace hearken {
namespace {

// The other ranks only train. Rank 0 does all else, and sends them the schedule when it is ready.
void RunWorkerRank(const TrainCommandOptions& options, const std::string& model_dir, Ranks& ranks) {
  if (options.dry_run) return;
  const auto backend = OpenBackend(options.device);
  const std::string settings = ranks.Gather("", Ranks::Patience::kEndless).front();
  if (settings.empty()) return;  // The network is trained already.
  Train(TrainerOptions::FromConfig(settings), PathsIn(WorkDirectory(model_dir)), *backend,
        CatchStopSignals(), ranks);
}

Error StoppedError() { return Error("stopped by a signal; the same command resumes"); }

// Runs the stages in order.
class TrainCommand {
 public:
  TrainCommand(const TrainCommandOptions& options, const Options& parsed, const std::string& corpus,
               const std::string& model_dir, Ranks& ranks)
      : options_(options),
        ranks_(ranks),
        model_dir_(model_dir),
        work_(WorkDirectory(model_dir)),
        lock_(work_, options.dry_run),
        backend_(OpenBackend(options.device)),
        pool_(options.device.num_threads),
        context_{options, parsed, model_dir_, work_, *backend_, pool_},
        sources_(options, parsed, model_dir),
        init_(sources_.init.get()),
        corpus_(corpus, context_, sources_) {}

  void Run() {
    const bool can_align = OpenSourceModel();
    corpus_.ReadAudio(can_align, lock_);
    corpus_.Screen(init_ ? model_.frame_shift() : model_.frontend.frame_shift(), lock_);
    Plan();
    if (options_.dry_run) return;

    const Options& parsed = context_.parsed;
    LmGraphBuilder graphs(corpus_.dictionary,
                          parsed.WasSet("lm-text") ? std::optional(options_.lm_text) : std::nullopt,
                          corpus_.speech.rules, init_ ? &init_->graph : nullptr, work_);
    WriteTrainerInputs();
    TrainNetwork();
    LogInfo("tuning the decoder on the validation set");
    graphs.Build("train", corpus_.train.utterances, corpus_.valid.utterances, work_ + "/graph");
    Validation validation(model_, *backend_, options_, corpus_.valid.utterances, work_);
    const bool has_grid = parsed.WasSet("lm-weights") || parsed.WasSet("word-penalties");
    const Tuning& tuning = validation.Tune(has_grid ? nullptr : init_, pool_);
    if (should_stop_()) throw StoppedError();
    WriteModel(graphs, tuning);
    validation.WriteReport(fmt::format("{} on its validation set", Printable(model_dir_)),
                           InModel("report.html"));
    PrintSummary(validation.result());
  }

 private:
  std::string InModel(std::string_view name) const { return PathInModel(model_dir_, name); }

  // Takes the front end from --init or --from. Returns whether that model can align transcripts.
  bool OpenSourceModel() {
    if (init_) {
      model_.frontend.features = init_->acoustic.frontend.features;
      model_.frontend.input.options = init_->acoustic.frontend.input.options;
      model_.encoder = init_->acoustic.encoder;
      return true;
    }
    if (options_.from.empty()) return false;
    EncoderSource source =
        OpenFrozenEncoder(options_.from, {corpus_.speech.rules.language, true}, pool_.size());
    model_.encoder = std::move(source.encoder);
    if (FrozenEncoder::IsIn(options_.from))
      LogInfo("--from takes only the encoder of {}; --init would keep its BiLSTM too",
              options_.from);
    return source.recognizes;
  }

  void Plan() {
    plan_ = PlanNetwork(context_, init_, corpus_, model_);
    if (model_.encoder) {
      encoder_stage_.emplace(EncoderStage::Job{context_, plan_.schedule, corpus_.train,
                                               corpus_.valid, plan_.copies, init_ != nullptr},
                             model_);
    }
    if (HoldsCheckpoint(work_)) return;
    if (encoder_stage_) encoder_stage_->LogEstimate();
    LogTrainingTime(plan_, context_, corpus_, model_, ranks_.size());
    if (plan_.suggests_encoder)
      LogInfo("with so little audio, {} would give far fewer errors", kSuggestedEncoder);
  }

  // A lexicon.txt that the last run did not write holds the user's edits.
  void SaveEditedLexicon() const {
    const std::string path = InModel("lexicon.txt");
    if (!FileExists(path) || IsSameFile(options_.lexicon, path)) return;
    const std::string text = ReadOwnFile(path);
    if (FileHolds(work_ + "/dict/lexicon.txt", text)) return;
    const std::string copy = InModel(fmt::format("lexicon.{:08x}.txt", Crc32(text)));
    WriteFile(copy, text);
    LogWarning("{} will be written anew; its present lines are kept as {}", path, copy);
  }

  void WriteTrainerInputs() {
    SaveEditedLexicon();
    corpus_.Write();
    if (init_) WriteObject(plan_.schedule.init_model, true, plan_.initial);
    if (model_.encoder) return RemoveFile(work_ + "/fbank.conf");
    if (!plan_.schedule.uses_audio()) return RelocateFeatures(work_);
    Options features;
    model_.frontend.features.Register(features);
    RawAudioOptions raw = options_.input.raw;
    if (raw.Format()) raw.Register(features);
    WriteFile(plan_.schedule.fbank_config, features.ToConfig());
  }

  void TrainNetwork() {
    const TrainerPaths paths = PathsIn(work_);
    Options settings;
    plan_.schedule.Register(settings);
    try {
      const bool trains = !encoder_stage_ || encoder_stage_->Run(corpus_.dictionary);
      should_stop_ = CatchStopSignals();
      ranks_.Gather(trains ? settings.ToConfig() : "");
      if (trains && !Train(plan_.schedule, paths, *backend_, should_stop_, ranks_))
        throw StoppedError();
    } catch (const OtherDataError&) {
      throw OtherCorpusError(model_dir_, model_.encoder.has_value());
    }
    if (should_stop_()) throw StoppedError();
    model_.network = InferenceNnet(ReadObject<Nnet>(paths.model_dir + "/final.nnet"));
    model_.frontend.input.stats = ReadObject<DoubleMatrix>(
        (HoldsRunOnFeatures(work_) ? work_ + "/feats" : paths.model_dir) + "/global.cmvn");
    model_.label_counts = ReadObject<std::vector<float>>(paths.model_dir + "/label.counts");
    if (init_)
      BlendLabelCounts(init_->acoustic.label_counts, plan_.unit_sources, model_.label_counts);
  }

  void WriteModel(LmGraphBuilder& graphs, const Tuning& tuning) {
    model_.prior_scale = tuning.prior_scale;
    LogInfo("building the model's graph, from the training and validation text");
    FileGroup group;  // An older model here stays whole until the new one is.
    graphs.Build("all", corpus_.speech.utterances, corpus_.valid.utterances,
                 ModelGraphPath(model_dir_));
    tuning.settings.Write(ModelGraphPath(model_dir_));
    corpus_.speech.rules.Write(model_dir_);
    graphs.KeepExtraText();
    if (!IsSameFile(options_.lexicon, InModel("lexicon.txt")))
      WriteFile(InModel("lexicon.txt"), ReadOwnFile(work_ + "/dict/lexicon.txt"));
    WriteModelDirectory(model_, model_dir_);
    group.Commit();
  }

  void PrintSummary(const Validation::Result& result) const {
    const double percent =
        100.0 * static_cast<double>(result.errors) / static_cast<double>(result.words);
    const char* unit = result.by_characters ? "character" : "word";
    std::string text =
        fmt::format("The model is in {}, after {}.\nValidation {} error rate: {:.2f}% ({} in {})\n",
                    model_dir_, FormatDuration(watch_.Elapsed()), unit, percent,
                    Counted(result.errors, "error"), Counted(result.words, unit));
    if (100 * result.unknown_share >= 5) {
      text += fmt::format(
          "{:.0f}% of the words are new to the language model. To teach it more, run this command "
          "again\n"
          "with --lm-text FILE; the network is not trained again.\n",
          100 * result.unknown_share);
    }
    if (percent >= 10 && plan_.suggests_encoder) {
      text += fmt::format(
          "There is little audio. Record more, or train in a new directory with\n  {}\n",
          kSuggestedEncoder);
    }
    text += fmt::format("Next: open {} in a browser, or run\n  hearken transcribe {} AUDIO...\n",
                        InModel("report.html"), ShellQuote(model_dir_));
    Output output("-");
    output.Write(text);
    output.Close();
  }

  const TrainCommandOptions& options_;
  Ranks& ranks_;
  Stopwatch watch_;
  std::string model_dir_;
  std::string work_;
  WorkLock lock_;
  std::unique_ptr<Backend> backend_;
  ThreadPool pool_;
  TrainContext context_;
  TrainingSources sources_;
  const StoredModel* init_;
  TrainingCorpus corpus_;
  NetworkPlan plan_;
  LstmModel model_;
  std::optional<EncoderStage> encoder_stage_;
  std::function<bool()> should_stop_;
};

}  // namespace

void RunTrainCommand(const TrainCommandOptions& options, const Options& parsed,
                     const std::string& corpus, const std::string& model_dir) {
  options.Check(parsed);
  RunOnRanks(options.parallel, options.device, [&](Ranks& ranks, const BackendOptions& device) {
    TrainCommandOptions own = options;
    own.device = device;
    if (!HoldsRunOnFeatures(WorkDirectory(model_dir))) own.device.cpu_precision = Precision::kInt16;
    if (!ranks.leads()) return RunWorkerRank(own, model_dir, ranks);
    CheckDestination(model_dir, options.init + options.from);
    MentionGpu(options.device, parsed);
    TrainCommand(own, parsed, corpus, model_dir, ranks).Run();
  });
}

}  // namespace hearken
