#include "commands/train/network-plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "commands/train/training-plan.h"
#include "commands/train/work-directory.h"
#include "io/files.h"
#include "matrix/ctc-labels.h"
#include "model/lstm/nnet-edit.h"
#include "train/batch-feed.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

int CountUtterances(const Subset& subset) { return static_cast<int>(subset.utterances.size()); }

class Planner {
 public:
  Planner(const TrainContext& context, const StoredModel* init, TrainingCorpus& corpus,
          LstmModel& model)
      : context_(context), options_(context.options), init_(init), corpus_(corpus), model_(model) {}

  NetworkPlan Plan() && {
    model_.encoder ? PlanOnEncoder() : PlanOnFilterbanks();
    PlanStreaming();
    model_.frontend.input.options = schedule_.input;
    ApplyOptions();
    MakeInitialNetwork();
    plan_.suggests_encoder = !model_.encoder && !init_ && !schedule_.streaming.enabled &&
                             corpus_.train.seconds < 2 * 3600;
    LogPlan();
    return std::move(plan_);
  }

 private:
  Error OtherCorpus() const {
    return OtherCorpusError(context_.model_dir, model_.encoder.has_value());
  }

  int ChooseFrameStep() {
    std::vector<double> needed_rates(corpus_.audio.size());
    for (size_t i = 0; i < needed_rates.size(); ++i) {
      const std::vector<int32_t> labels =
          corpus_.dictionary.Label(corpus_.speech.utterances[i].text);
      needed_rates[i] = static_cast<double>(MinimumCtcFrames(labels)) / corpus_.audio[i].seconds;
    }
    return ChooseSubsampling(needed_rates);
  }

  void PlanOnFilterbanks() {
    const std::string& work = context_.work;
    schedule_ = ChooseSchedule(CountUtterances(corpus_.train), corpus_.train.seconds,
                               init_ != nullptr, options_.augment);
    if (init_) {
      schedule_.input = model_.frontend.input.options;
    } else {
      schedule_.input.stack = schedule_.input.subsample = ChooseFrameStep();
      model_.frontend.features.frame.sample_frequency =
          static_cast<float>(ChooseSampleRate(corpus_.audio));
      model_.frontend.features.mel.num_bins = 40;
    }
    if (HoldsRunOnFeatures(work)) {
      RequireSameRunOnFeatures();
      schedule_ = TrainerOptions::FromConfig(Checkpoint::Read(work + "/net/checkpoint").settings);
      return;
    }
    if (HoldsCheckpoint(work) && HoldsRunOnEncoder(work)) throw OtherCorpus();
    schedule_.fbank_config = work + "/fbank.conf";
    schedule_.noise_dir = options_.noise_dir;
  }

  void RequireSameRunOnFeatures() const {
    if (context_.parsed.WasSet("noise-dir") || context_.parsed.WasSet("augment")) {
      throw Error(
          "{} was trained on stored features, so --noise-dir and --augment cannot apply; name a "
          "new directory, or remove {} to train again",
          context_.model_dir, PathInModel(context_.model_dir, "work/net"));
    }
    for (const auto& [name, set] :
         {std::pair("train", &corpus_.train), std::pair("valid", &corpus_.valid)}) {
      std::string keys;
      for (const CorpusUtterance& utterance : set->utterances)
        keys += fmt::format("{0} {0}\n", utterance.key);
      if (!FileHolds(fmt::format("{}/feats/{}/utt2spk", context_.work, name), keys))
        throw OtherCorpus();
    }
  }

  void PlanOnEncoder() {
    if (HoldsCheckpoint(context_.work) && !HoldsRunOnEncoder(context_.work)) throw OtherCorpus();
    plan_.copies = options_.augment ? ChooseCopies(corpus_.train.seconds) : 1;
    schedule_ = ChooseEncoderSchedule(CountUtterances(corpus_.train), corpus_.train.seconds,
                                      init_ != nullptr, plan_.copies, model_.feature_dim());
    if (init_) {
      schedule_.input = model_.frontend.input.options;
      return;
    }
    FrozenEncoder& encoder = model_.encoder.value();
    const double shift = ChooseFrameStep() == 4 ? 0.04 : 0.02;
    encoder.repeat = encoder.RepeatFor(shift);
    schedule_.input.subsample =
        std::clamp(static_cast<int>(shift / encoder.source.config.frame_shift() + 1e-6), 1, 64);
  }

  // A streaming network of --init stays a streaming one.
  void PlanStreaming() {
    const Options& parsed = context_.parsed;
    const Chunking before = init_ ? ChunkingOf(init_->acoustic.network.layers) : Chunking();
    if (before.streams() && parsed.WasSet("streaming") && !options_.streaming.enabled)
      throw UsageError("the network of --init streams, so leave out --streaming=false");
    if (!options_.streaming.enabled && !before.streams()) return;
    if (model_.encoder) {
      throw UsageError(
          "a pretrained encoder cannot stream, so leave out --streaming; the model still "
          "recognises live audio, a segment at a time");
    }
    if (HoldsRunOnFeatures(context_.work)) throw OtherCorpus();
    const double shift =
        0.001 * model_.frontend.features.frame.frame_shift * schedule_.input.subsample;
    Chunking sizes = before.streams() ? before : ChooseChunking(shift);
    if (parsed.WasSet("chunk-frames")) sizes.frames = options_.streaming.sizes.frames;
    if (parsed.WasSet("look-ahead")) sizes.look_ahead = options_.streaming.sizes.look_ahead;
    schedule_.streaming = {true, sizes};
    schedule_.epochs = ChooseStreamingEpochs(schedule_.epochs, corpus_.train.seconds);
    schedule_.input.normalize = Normalization::kCausal;
  }

  void ApplyOptions() {
    if (options_.epochs > 0) schedule_.epochs = options_.epochs;
    if (options_.layers > 0) schedule_.layers = options_.layers;
    if (options_.cells > 0) schedule_.cells = options_.cells;
    if (options_.learn_rate > 0) schedule_.learn_rate = options_.learn_rate;
    schedule_.seed = options_.seed;
    schedule_.data_threads = ChooseDataThreads(schedule_, context_.backend, context_.pool.size());
    schedule_.checkpoint_interval = options_.checkpoint_interval;
    schedule_.Check();
  }

  void MakeInitialNetwork() {
    const SymbolTable& units = corpus_.dictionary.units();
    if (!init_) {
      plan_.initial =
          RandomModel(schedule_, schedule_.input.InputDim(model_.feature_dim()), units.size() + 1);
      return;
    }
    plan_.unit_sources = MatchUnits(units, init_->graph.tokens());
    WithContext(options_.init, [&] {
      plan_.initial = RemapOutputs(init_->acoustic.network.ToNnet(), plan_.unit_sources);
      SetChunking(schedule_.streaming.chunking(), plan_.initial);
    });
    schedule_.init_model = context_.work + "/init.nnet";
  }

  void LogPlan() const {
    std::string network =
        init_ ? fmt::format("the network of {} with {}", options_.init,
                            Counted(std::ranges::count(plan_.unit_sources, -1), "new unit"))
              : fmt::format("{} of {}", Counted(schedule_.layers, "layer"),
                            Counted(schedule_.cells, "cell"));
    if (const auto [frames, look_ahead] = schedule_.streaming.chunking(); frames > 0) {
      network += fmt::format(", streaming in chunks of {:g} s with a look-ahead of {:g} s",
                             frames * model_.frame_shift(), look_ahead * model_.frame_shift());
    }
    if (!options_.from.empty()) network += " on the features of " + options_.from;
    LogInfo("plan: {} Hz; {}; {} in batches of {}, at a learning rate of {:g}",
            model_.sample_rate(), network, Counted(schedule_.epochs, "epoch"), schedule_.batch_size,
            schedule_.learn_rate);
  }

  const TrainContext& context_;
  const TrainCommandOptions& options_;
  const StoredModel* init_;
  TrainingCorpus& corpus_;
  LstmModel& model_;
  NetworkPlan plan_;
  TrainerOptions& schedule_ = plan_.schedule;
};

}  // namespace

NetworkPlan PlanNetwork(const TrainContext& context, const StoredModel* init,
                        TrainingCorpus& corpus, LstmModel& model) {
  return Planner(context, init, corpus, model).Plan();
}

void LogTrainingTime(const NetworkPlan& plan, const TrainContext& context,
                     const TrainingCorpus& corpus, const LstmModel& model, int ranks) {
  const TrainerOptions& schedule = plan.schedule;
  const Subset& train = corpus.train;
  const double mean_seconds = train.seconds / CountUtterances(train);
  RequireRoomToTrain(plan.initial, schedule, context.backend);
  const double per_frame =
      TimeTrainingFrame(plan.initial, schedule.batch_size,
                        static_cast<int>(mean_seconds / model.frame_shift()), context.backend);
  const double augmented = AugmentedSeconds(CountUtterances(train), train.seconds);
  const double trained = model.encoder             ? train.seconds + (plan.copies - 1) * augmented
                         : context.options.augment ? augmented
                                                   : train.seconds;
  constexpr double kFeaturesAndOptimizer = 1.15;  // The trial leaves these out.
  const int views = schedule.augment.consistency > 0 ? 2 : 1;
  // Validation has no backward pass, which is two thirds of the work.
  const double frames =
      (views * kFeaturesAndOptimizer * trained + corpus.valid.seconds / 3) / model.frame_shift();
  const double seconds = per_frame * frames * schedule.epochs / ranks;
  const char* advice = seconds <= 3600            ? ""
                       : context.backend.is_gpu() ? "; fewer --epochs would be quicker"
                                                  : "; fewer --epochs, or a GPU, would be quicker";
  LogInfo("training will take about {} on {}{}", FormatDuration(seconds),
          context.backend.Description(), advice);
}

}  // namespace hearken
