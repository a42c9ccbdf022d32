#include "commands/train/train-command.h"

#include <fmt/format.h>

#include <filesystem>
#include <tuple>
#include <utility>

#include "base/checksum.h"
#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "base/stop-signals.h"
#include "base/strings.h"
#include "commands/train/cues.h"
#include "commands/train/encoder-stage.h"
#include "commands/train/long-recordings.h"
#include "commands/train/screening.h"
#include "commands/train/training-data.h"
#include "commands/train/training-plan.h"
#include "commands/train/training-sources.h"
#include "commands/train/validation.h"
#include "commands/train/word-graph.h"
#include "commands/train/work-directory.h"
#include "io/directory-lock.h"
#include "io/file-group.h"
#include "io/files.h"
#include "matrix/ctc-labels.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"
#include "train/batch-feed.h"
#include "train/parallel/launch.h"
#include "train/trainer.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

constexpr int kExamplesShown = 3;
constexpr const char* kEncoderAdvice = "--from hf:facebook/wav2vec2-base-960h";

void CheckOptions(const TrainCommandOptions& options) {
  options.rules.Check();
  if (!options.init.empty() && (options.layers != 0 || options.cells != 0)) {
    throw UsageError("--init sets the network's size, so leave out --layers and --cells");
  }
  if (!options.init.empty() && !options.from.empty())
    throw UsageError("give --init or --from; a model of --init keeps any encoder that it has");
  if (options.epochs < 0 || options.layers < 0 || options.cells < 0 || !(options.learn_rate >= 0)) {
    throw UsageError("--epochs, --layers, --cells and --learn-rate must not be negative");
  }
  if (!options.noise_dir.empty() && !options.augment)
    throw UsageError("--noise-dir has no use with --augment=false");
  if (!options.noise_dir.empty() && !IsDirectory(options.noise_dir))
    throw Error("{} is not a folder; --noise-dir names a folder of recordings", options.noise_dir);
  options.grid.Check();
  options.input.raw.Format();
  if (!options.lm_text.empty() && !FileExists(options.lm_text)) {
    throw Error("{} does not exist; --lm-text names a file of sentences", options.lm_text);
  }
}

TrainerOptions ParseSchedule(const std::string& settings) {
  TrainerOptions schedule;
  Options list;
  schedule.Register(list);
  for (const std::string_view setting : Split(Trim(settings), '\n')) list.Set(setting);
  return schedule;
}

// The leader does all else, and sends the other ranks its schedule when it is ready to train.
void HelpToTrain(const TrainCommandOptions& options, const std::string& model_dir, Ranks& ranks) {
  if (options.dry_run) return;
  const auto backend = OpenBackend(options.device);
  const std::string settings = ranks.Gather("", Ranks::Patience::kEndless).front();
  if (settings.empty()) return;  // The network is trained already.
  const TrainerOptions schedule = ParseSchedule(settings);
  Train(schedule, PathsIn(WorkDirectory(model_dir)), *backend, CatchStopSignals(), ranks);
}

class TrainCommand {
 public:
  TrainCommand(const TrainCommandOptions& options, const Options& parsed, const std::string& corpus,
               const std::string& model_dir, Ranks& ranks)
      : options_(options),
        parsed_(parsed),
        ranks_(ranks),
        model_dir_(model_dir),
        work_(WorkDirectory(model_dir)),
        lock_(IsDirectory(work_) && !options.dry_run ? std::make_unique<DirectoryLock>(work_)
                                                     : nullptr),
        backend_(OpenBackend(options.device)),
        pool_(options.device.num_threads),
        raw_(options.input.raw.Format()),
        sources_(options, parsed, model_dir),
        init_(sources_.init.get()),
        corpus_(ReadSpeechCorpus(corpus, {sources_.rules, options.input.allow_commands})),
        dictionary_(sources_.lexicon, corpus_.rules) {
    if (init_) {
      model_.frontend.features = init_->acoustic.frontend.features;
      model_.frontend.input.options = init_->acoustic.frontend.input.options;
      model_.encoder = init_->acoustic.encoder;
    } else if (!options.from.empty()) {
      EncoderSource source =
          OpenFrozenEncoder(options.from, {corpus_.rules.language, true}, pool_.size());
      model_.encoder = std::move(source.encoder);
      can_align_ = source.recognizes;
      if (FrozenEncoder::IsIn(options.from))
        LogInfo("--from takes only the encoder of {}; --init would keep its BiLSTM too",
                options.from);
    }
  }

  void Run() {
    ReadAudio();
    DropUntrainable(corpus_, audio_, init_ ? model_.frame_shift() : model_.frontend.frame_shift(),
                    dictionary_);
    if (init_) dictionary_.KeepUnitsOf(init_->graph.tokens(), sources_.init_has_letters);
    if (!options_.dry_run && corpus_.utterances.size() >= 2) OpenWork();
    DescribeCorpus();
    std::tie(train_, valid_) = SplitCorpus(corpus_, audio_);
    Plan();
    if (options_.dry_run) return;

    LmGraphBuilder graphs(
        dictionary_, parsed_.WasSet("lm-text") ? std::optional(options_.lm_text) : std::nullopt,
        corpus_.rules, init_ ? &init_->graph : nullptr, work_);
    WriteData();
    TrainNetwork();
    LogInfo("tuning the decoder on the validation set");
    graphs.Build("train", train_.utterances, valid_.utterances, work_ + "/graph");
    Validation validation(model_, *backend_, options_, valid_.utterances, work_);
    const bool has_grid = parsed_.WasSet("lm-weights") || parsed_.WasSet("word-penalties");
    const Tuning& tuning = validation.Tune(has_grid ? nullptr : init_, pool_);
    model_.prior_scale = tuning.prior_scale;
    StopIfAsked();
    LogInfo("building the model's graph, which knows the validation set's text too");
    FileGroup group;  // An older model here stays whole until the new one is.
    graphs.Build("all", corpus_.utterances, valid_.utterances, ModelGraphPath(model_dir_));
    tuning.settings.Write(ModelGraphPath(model_dir_));
    corpus_.rules.Write(model_dir_);
    graphs.KeepExtraText();
    if (!IsSameFile(options_.lexicon, LexiconPath()))
      WriteFile(LexiconPath(), ReadOwnFile(work_ + "/dict/lexicon.txt"));
    WriteModelDirectory(model_, model_dir_);
    group.Commit();
    validation.WriteReport(fmt::format("{} on its validation set", Printable(model_dir_)),
                           Shown("report.html"));
    Conclude(validation.result());
  }

 private:
  // For messages.
  std::string Shown(std::string_view name) const {
    return std::filesystem::path(model_dir_) / name;
  }

  static Error Stopped() { return Error("stopped by a signal; the same command resumes"); }

  void StopIfAsked() const {
    if (should_stop_()) throw Stopped();
  }

  void LockWork() {
    MakeDirectories(work_);
    if (!lock_) lock_ = std::make_unique<DirectoryLock>(work_);
    if (!std::exchange(has_log_, true)) CopyLogTo(work_ + "/train.log");
  }

  // Checks the corpus's audio, and cuts its long recordings, unless a stored run has settled that.
  void ReadAudio() {
    const bool may_cut = !HoldsRunOnFeatures(work_);
    const CuesByRecording cues = may_cut && can_align_ ? SetCuesAside(corpus_) : CuesByRecording();
    LogInfo("found {} in {}; checking their audio",
            Counted(corpus_.utterances.size() + corpus_.CountLeftOut(), "utterance"),
            corpus_.layout);
    RequireNoSpeechInNoises();
    audio_ = SurveyAudio(corpus_, pool_, raw_);
    if (may_cut && can_align_ && HasLongRecordings(corpus_, audio_)) {
      if (!options_.dry_run) LockWork();
      const size_t entries = init_ ? sources_.lexicon.size() : 0;
      CutByAlignment({options_, std::span(sources_.lexicon).first(entries), cues, work_, pool_,
                      backend_->is_gpu()},
                     corpus_, audio_);
    }
    if (may_cut) JoinAbuttingCues(corpus_, audio_);
  }

  void OpenWork() {
    LockWork();
    std::string text;
    for (const std::vector<const CorpusProblem*>& group : GroupProblems(corpus_.problems)) {
      for (const CorpusProblem* problem : group) {
        text += fmt::format("{}: {} ({}): {}\n", problem->where, problem->kind,
                            problem->left_out ? "left out" : "kept", problem->detail);
      }
    }
    WriteFile(work_ + "/problems.txt", text);
  }

  void DescribeCorpus() const {
    const size_t count = corpus_.utterances.size();
    LogProblems(corpus_.problems, options_.dry_run ? -1 : kExamplesShown);
    if (count < 2) {
      throw Error("{} of the utterances can be used, and training needs at least 2; fix the corpus",
                  count);
    }
    if (!corpus_.problems.empty() && !options_.dry_run) {
      LogInfo("{} lists every problem", Shown("work/problems.txt"));
    }
    LogContents(corpus_, audio_, dictionary_);
  }

  void RequireNoSpeechInNoises() const {
    if (options_.noise_dir.empty()) return;
    const std::string folder = std::filesystem::canonical(options_.noise_dir) / "";
    for (const CorpusUtterance& utterance : corpus_.utterances) {
      std::error_code ignored;
      if (std::filesystem::canonical(utterance.audio, ignored).string().starts_with(folder)) {
        throw Error(
            "--noise-dir holds {}, which is speech of the corpus; name a folder of recordings "
            "without speech",
            utterance.audio);
      }
    }
  }

  Error OtherCorpus() const {
    return Error(
        "the corpus differs from the one that {} was trained on, in its recordings or words, or "
        "through --lexicon, --init, --from, --noise-dir{} or the text rules; name a new directory, "
        "or remove {} to train again",
        model_dir_, model_.encoder ? ", --augment, --seed" : "", Shown("work/net"));
  }

  void RequireSameRunOnFeatures() const {
    if (parsed_.WasSet("noise-dir") || parsed_.WasSet("augment")) {
      throw Error(
          "{} was trained on stored features, so --noise-dir and --augment cannot apply; name a "
          "new directory, "
          "or remove {} to train again",
          model_dir_, Shown("work/net"));
    }
    for (const auto& [name, set] : {std::pair("train", &train_), std::pair("valid", &valid_)}) {
      std::string keys;
      for (const CorpusUtterance& utterance : set->utterances)
        keys += fmt::format("{0} {0}\n", utterance.key);
      if (!FileHolds(fmt::format("{}/feats/{}/utt2spk", work_, name), keys)) throw OtherCorpus();
    }
  }

  void Plan() {
    model_.encoder ? PlanOnEncoder() : PlanOnFilterbanks();
    PlanStreaming();
    model_.frontend.input.options = schedule_.input;
    if (options_.epochs > 0) schedule_.epochs = options_.epochs;
    if (options_.layers > 0) schedule_.layers = options_.layers;
    if (options_.cells > 0) schedule_.cells = options_.cells;
    if (options_.learn_rate > 0) schedule_.learn_rate = options_.learn_rate;
    schedule_.seed = options_.seed;
    schedule_.data_threads = ChooseDataThreads(schedule_, *backend_, pool_.size());
    schedule_.checkpoint_interval = options_.checkpoint_interval;
    schedule_.Check();

    std::string network = fmt::format("{} layers of {} cells", schedule_.layers, schedule_.cells);
    if (init_) {
      unit_sources_ = MatchUnits(dictionary_.units(), init_->graph.tokens());
      initial_ = WithContext(options_.init, [&] {
        return RemapOutputs(init_->acoustic.network.ToNnet(), unit_sources_);
      });
      WithContext(options_.init, [&] { SetChunking(schedule_.streaming.chunking(), initial_); });
      schedule_.init_model = work_ + "/init.nnet";
      network = fmt::format("the network of {} with {} new units", options_.init,
                            std::ranges::count(unit_sources_, -1));
    } else {
      initial_ = RandomModel(schedule_, schedule_.input.InputDim(model_.feature_dim()),
                             dictionary_.units().size() + 1);
    }
    if (const auto [frames, look_ahead] = schedule_.streaming.chunking(); frames > 0) {
      network += fmt::format(", streaming in chunks of {:g} s with a look-ahead of {:g} s",
                             frames * model_.frame_shift(), look_ahead * model_.frame_shift());
    }
    LogInfo("plan: {} Hz; {}{}; {} epochs in batches of {}, at a learning rate of {:g}",
            model_.sample_rate(), network,
            options_.from.empty() ? "" : " on the features of " + options_.from, schedule_.epochs,
            schedule_.batch_size, schedule_.learn_rate);
    if (HoldsCheckpoint(work_)) return;
    if (encoder_stage_) encoder_stage_->LogEstimate(work_);
    LogTimeEstimate();
    if (SuitsEncoder())
      LogInfo("with so little audio, {} would give far fewer errors", kEncoderAdvice);
  }

  // A network of --init that streams goes on doing so.
  void PlanStreaming() {
    const Chunking before = init_ ? ChunkingOf(init_->acoustic.network.layers) : Chunking();
    if (before.streams() && parsed_.WasSet("streaming") && !options_.streaming.enabled)
      throw UsageError("the network of --init streams, so leave out --streaming=false");
    if (!options_.streaming.enabled && !before.streams()) return;
    if (model_.encoder)
      throw UsageError(
          "a pretrained encoder cannot stream; leave out --streaming, and it is recognised live by "
          "segments");
    if (HoldsRunOnFeatures(work_)) throw OtherCorpus();
    const double shift =
        0.001 * model_.frontend.features.frame.frame_shift * schedule_.input.subsample;
    Chunking sizes = before.streams() ? before : ChooseChunking(shift);
    if (parsed_.WasSet("chunk-frames")) sizes.frames = options_.streaming.sizes.frames;
    if (parsed_.WasSet("look-ahead")) sizes.look_ahead = options_.streaming.sizes.look_ahead;
    schedule_.streaming = {true, sizes};
    schedule_.input.normalize = Normalization::kCausal;
  }

  bool SuitsEncoder() const {
    return !model_.encoder && !init_ && !schedule_.streaming.enabled && train_.seconds < 2 * 3600;
  }

  int training_utterances() const { return static_cast<int>(train_.utterances.size()); }

  void PlanOnFilterbanks() {
    schedule_ =
        ChooseSchedule(training_utterances(), train_.seconds, init_ != nullptr, options_.augment);
    if (init_) {
      schedule_.input = model_.frontend.input.options;
    } else {
      schedule_.input.stack = schedule_.input.subsample = ChooseSubsampling(NeededFrameRates());
      model_.frontend.features.frame.sample_frequency =
          static_cast<float>(ChooseSampleRate(audio_));
      model_.frontend.features.mel.num_bins = 40;
    }
    if (HoldsRunOnFeatures(work_)) {
      RequireSameRunOnFeatures();
      schedule_ = ParseSchedule(Checkpoint::Read(work_ + "/net/checkpoint").settings);
      return;
    }
    if (HoldsCheckpoint(work_) && HoldsRunOnEncoder(work_)) throw OtherCorpus();
    schedule_.fbank_config = work_ + "/fbank.conf";
    schedule_.noise_dir = options_.noise_dir;
  }

  void PlanOnEncoder() {
    if (HoldsCheckpoint(work_) && !HoldsRunOnEncoder(work_)) throw OtherCorpus();
    copies_ = options_.augment ? ChooseCopies(train_.seconds) : 1;
    schedule_ = ChooseEncoderSchedule(training_utterances(), train_.seconds, init_ != nullptr,
                                      copies_, model_.feature_dim());
    FrozenEncoder& encoder = model_.encoder.value();
    if (init_) {
      schedule_.input = model_.frontend.input.options;
    } else {
      const double shift = ChooseSubsampling(NeededFrameRates()) == 4 ? 0.04 : 0.02;
      encoder.repeat = encoder.RepeatFor(shift);
      schedule_.input.subsample =
          std::clamp(static_cast<int>(shift / encoder.source.config.frame_shift() + 1e-6), 1, 64);
    }
    encoder_stage_.emplace(
        EncoderStage::Job{options_, schedule_, train_, valid_, copies_, init_ != nullptr}, model_,
        *backend_, pool_);
  }

  std::vector<double> NeededFrameRates() {
    std::vector<double> rates(audio_.size());
    for (size_t i = 0; i < rates.size(); ++i)
      rates[i] =
          MinimumCtcFrames(dictionary_.Label(corpus_.utterances[i].text)) / audio_[i].seconds;
    return rates;
  }

  void LogTimeEstimate() {
    const double mean_seconds = train_.seconds / static_cast<double>(train_.utterances.size());
    const double per_frame =
        TimeTrainingFrame(initial_, schedule_.batch_size,
                          static_cast<int>(mean_seconds / model_.frame_shift()), *backend_);
    // Validation has no backward pass, which is two thirds of the work.
    constexpr double kWithAudioAndMuon = 1.15;
    const double augmented = AugmentedSeconds(training_utterances(), train_.seconds);
    const double seen = model_.encoder     ? train_.seconds + (copies_ - 1) * augmented
                        : options_.augment ? augmented
                                           : train_.seconds;
    const double frames = ((schedule_.augment.consistency > 0 ? 2 : 1) * kWithAudioAndMuon * seen +
                           valid_.seconds / 3) /
                          model_.frame_shift();
    const double seconds = per_frame * frames * schedule_.epochs / ranks_.size();
    LogInfo("training will take about {} on {}{}", FormatDuration(seconds), backend_->Description(),
            seconds > 3600 ? "; fewer --epochs, or a GPU, would be quicker" : "");
  }

  std::string LexiconPath() const { return model_dir_ + "/lexicon.txt"; }

  // One that the last run did not write is the user's.
  void SaveEditedLexicon() const {
    if (!FileExists(LexiconPath()) || IsSameFile(options_.lexicon, LexiconPath())) return;
    const std::string text = ReadOwnFile(LexiconPath());
    if (FileHolds(work_ + "/dict/lexicon.txt", text)) return;
    const std::string name = fmt::format("lexicon.{:08x}.txt", Crc32(text));
    WriteFile(Shown(name), text);
    LogWarning("{} will be written anew; its present lines are kept as {}", Shown("lexicon.txt"),
               Shown(name));
  }

  void WriteData() {
    SaveEditedLexicon();
    WriteKaldiData(train_.utterances, work_ + "/data/train");
    WriteKaldiData(valid_.utterances, work_ + "/data/valid");
    dictionary_.Write(work_ + "/dict");
    Output labels = Output::ToPath(work_ + "/labels.txt");
    for (const CorpusUtterance& utterance : corpus_.utterances) {
      labels.Write(
          fmt::format("{} {}\n", utterance.key, fmt::join(dictionary_.Label(utterance.text), " ")));
    }
    labels.Close();
    if (init_) WriteObject(schedule_.init_model, true, initial_);

    if (model_.encoder) return RemoveFile(work_ + "/fbank.conf");
    if (!schedule_.uses_audio()) return RelocateFeatures(work_);
    Options features;
    model_.frontend.features.Register(features);
    RawAudioOptions raw = options_.input.raw;
    if (raw_) raw.Register(features);
    WriteFile(schedule_.fbank_config, features.ToConfig());
  }

  void TrainNetwork() {
    const TrainerPaths paths = PathsIn(work_);
    Options settings;
    schedule_.Register(settings);
    try {
      const bool trains = !encoder_stage_ || encoder_stage_->Run(work_, dictionary_);
      should_stop_ = CatchStopSignals();
      ranks_.Gather(trains ? settings.ToConfig() : "");
      if (trains && !Train(schedule_, paths, *backend_, should_stop_, ranks_)) throw Stopped();
    } catch (const OtherDataError&) {
      throw OtherCorpus();
    }
    StopIfAsked();
    model_.network = InferenceNnet(ReadObject<Nnet>(paths.model_dir + "/final.nnet"));
    model_.frontend.input.stats = ReadObject<DoubleMatrix>(
        (HoldsRunOnFeatures(work_) ? work_ + "/feats" : paths.model_dir) + "/global.cmvn");
    model_.label_counts = ReadObject<std::vector<float>>(paths.model_dir + "/label.counts");
    if (init_) BlendLabelCounts(init_->acoustic.label_counts, unit_sources_, model_.label_counts);
  }

  void Conclude(const Validation::Result& result) const {
    const auto percent = [&](int64_t count) { return 100.0 * count / result.words; };
    std::string text = fmt::format(
        "The model is in {0}, after {1}.\nValidation {4} error rate: {2:.2f}% ({3} errors in {5} "
        "{4}s)\n",
        model_dir_, FormatDuration(watch_.Elapsed()), percent(result.errors), result.errors,
        result.by_characters ? "character" : "word", result.words);
    if (100 * result.unknown_share >= 5) {
      text += fmt::format(
          "{:.0f}% of the words are new to the language model. To teach it more, run this "
          "command "
          "again\nwith --lm-text FILE; the network is not trained again.\n",
          100 * result.unknown_share);
    }
    if (percent(result.errors) >= 10 && SuitsEncoder()) {
      text += fmt::format(
          "There is little audio. Record more, or train in a new directory with\n  {}\n",
          kEncoderAdvice);
    }
    text += fmt::format("Next: open {} in a browser, or run\n  hearken transcribe {} AUDIO...\n",
                        Shown("report.html"), ShellQuote(model_dir_));
    Output output("-");
    output.Write(text);
    output.Close();
  }

  const TrainCommandOptions& options_;
  const Options& parsed_;
  Ranks& ranks_;
  Stopwatch watch_;
  std::string model_dir_;
  std::string work_;
  std::unique_ptr<DirectoryLock> lock_;
  bool has_log_ = false;
  std::unique_ptr<Backend> backend_;
  ThreadPool pool_;
  std::optional<PcmFormat> raw_;
  TrainingSources sources_;
  const StoredModel* init_;
  bool can_align_ = init_ != nullptr;
  SpeechCorpus corpus_;
  std::vector<AudioFacts> audio_;  // Of the corpus's utterances.
  Dictionary dictionary_;
  Subset train_;
  Subset valid_;
  TrainerOptions schedule_;
  std::vector<int32_t> unit_sources_;  // With --init, as MatchUnits gives them.
  Nnet initial_;
  LstmModel model_;
  int copies_ = 1;  // With a frozen encoder, of each training utterance.
  std::optional<EncoderStage> encoder_stage_;
  std::function<bool()> should_stop_;
};

}  // namespace

void TrainCommandOptions::Register(Options& options) {
  options.Add("lexicon", &lexicon,
              "A file of 'word unit...' lines, to learn its units instead of characters.");
  options.Add("lm-text", &lm_text,
              "More text for the language model: a sentence or a word on each line. Later runs "
              "keep it, unless this is given as empty.");
  options.Add("init", &init, "Fine-tune the model in this directory instead of starting afresh.");
  options.Add("from", &from,
              "Train on the features of this pretrained encoder, hf:OWNER/NAME or a folder, in any "
              "language. With under a few hours of speech it gives far fewer errors.");
  streaming.Register(options);
  options.Add("noise-dir", &noise_dir, kNoiseDirOptionHelp);
  options.Add("augment", &augment,
              "Add silence, noise, reverberation and examples without speech to the audio. Without "
              "them the model suits only recordings that are like the corpus.");
  options.Add("dry-run", &dry_run,
              "List the corpus, all its problems and the plan; write nothing.");
  input.Register(options);
  rules.Register(options);
  options.Add("epochs", &epochs, "Passes over the corpus; 0 to suit its size.");
  options.Add("layers", &layers, "LSTM layers; 0 to suit the corpus.");
  options.Add("cells", &cells, "Cells in each layer and direction; 0 to suit the corpus.");
  options.Add("learn-rate", &learn_rate, "The highest learning rate; 0 to suit the corpus.");
  options.Add("seed", &seed, "Settles the first weights, the order, dropout and augmentation.");
  options.Add("checkpoint-interval", &checkpoint_interval, "Seconds between checkpoints.");
  grid.Register(options);
  device.Register(options);
  parallel.Register(options);
}

void RunTrainCommand(const TrainCommandOptions& options, const Options& parsed,
                     const std::string& corpus, const std::string& model_dir) {
  CheckOptions(options);
  options.streaming.Complete(parsed);
  RunOnRanks(options.parallel, options.device, [&](Ranks& ranks, const BackendOptions& device) {
    TrainCommandOptions own = options;
    own.device = device;
    if (!HoldsRunOnFeatures(WorkDirectory(model_dir))) own.device.cpu_precision = Precision::kInt16;
    if (!ranks.leads()) return HelpToTrain(own, model_dir, ranks);
    CheckDestination(model_dir, options.init + options.from);
    MentionGpu(options.device, parsed);
    TrainCommand(own, parsed, corpus, model_dir, ranks).Run();
  });
}

}  // namespace hearken
