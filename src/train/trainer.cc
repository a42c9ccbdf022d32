#include "train/trainer.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/log.h"
#include "io/files.h"
#include "net/model-file.h"
#include "train/batch-queue.h"
#include "train/ctc-objective.h"
#include "train/epoch-record.h"
#include "train/example-source.h"
#include "train/progress.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

// The `index`-th run of `size` items.
std::span<const int> Slice(const std::vector<int>& order, int64_t index, size_t size) {
  const size_t begin = index * size;
  return std::span(order).subspan(begin, std::min(size, order.size() - begin));
}

bool IsBetter(const EpochStats& a, const EpochStats& b) {
  // A model that overflows on some utterances must not win by having been asked less.
  return std::tuple(a.skipped, a.errors, a.loss) < std::tuple(b.skipped, b.errors, b.loss);
}

class TrainingRun {
 public:
  TrainingRun(const TrainingSetup& setup, Backend& backend)
      : setup_(setup),
        options_(setup.options),
        steps_per_epoch_((setup.train.size() - 1) / options_.batch_size + 1),
        last_step_(steps_per_epoch_ * options_.epochs),
        train_source_(setup.train, setup.recipe, setup.feature_dim, options_.augment),
        valid_source_(setup.valid, setup.recipe, setup.feature_dim, std::nullopt),
        state_(setup.StartingState()),
        network_(backend, state_.model),
        objective_(network_),
        optimizer_(network_, UpdateRule::kAdamW, state_.optimizer),
        progress_(state_.step, steps_per_epoch_, options_.epochs) {}

  bool Run(const std::function<bool()>& should_stop) {
    Announce();
    // An older run's model would not match the files that are written now.
    if (state_.step < last_step_) RemoveFile(Path("final.nnet"));
    if (state_.best_epoch == 0) RemoveFile(Path("best.nnet"));
    setup_.recipe.Write(setup_.paths.model_dir);
    WriteObject(Path("label.counts"), false, setup_.train.LabelCounts(setup_.tokens));
    // The epochs since the checkpoint will be run again.
    if (state_.step > 0) records_ = ReadEpochRecords(setup_.paths.model_dir);
    std::erase_if(records_,
                  [&](const auto& r) { return r.epoch > state_.step / steps_per_epoch_; });
    WriteEpochRecords(records_, setup_.paths.model_dir);

    BatchQueue queue(TrainingBatches());
    Stopwatch since_saved;
    while (state_.step < last_step_) {
      Step(queue);
      if (state_.step % steps_per_epoch_ == 0) FinishEpoch();
      const bool last = state_.step == last_step_;
      const bool stop = !last && should_stop();
      if (last || stop || since_saved.Elapsed() >= options_.checkpoint_interval) {
        Save();
        since_saved.Lap();
      }
      if (stop) return false;
    }
    WriteBest("final.nnet");
    RemoveFile(Path("best.nnet"));
    LogInfo("kept epoch {}, with a validation token error of {:.2f}%, as {}", state_.best_epoch,
            state_.best_validation.TokenError(), Path("final.nnet"));
    return true;
  }

 private:
  std::string Path(std::string_view name) const {
    return fmt::format("{}/{}", setup_.paths.model_dir, name);
  }

  void Announce() const {
    LogInfo(
        "{} training and {} validation utterances ({} more have no labels); {} inputs, {} "
        "outputs, {} parameters; {}",
        setup_.train.size(), setup_.valid.size(), setup_.train.unlabelled + setup_.valid.unlabelled,
        network_.input_dim(), network_.output_dim(), network_.parameters().cols(),
        network_.backend().Description());
    if (state_.step > 0 && state_.step < last_step_) {
      LogInfo("resuming at epoch {}, batch {}", state_.step / steps_per_epoch_ + 1,
              state_.step % steps_per_epoch_ + 1);
    }
  }

  // Every batch that is left, epoch after epoch, so that the queue never runs dry between them.
  BatchQueue::Producer TrainingBatches() {
    return
        [this, step = state_.step, order = std::vector<int>()]() mutable -> std::optional<Batch> {
          if (step >= last_step_) return std::nullopt;
          const uint64_t seed = DeriveSeed(options_.seed, step / steps_per_epoch_);
          const int64_t index = step++ % steps_per_epoch_;
          if (index == 0 || order.empty()) order = setup_.train.ShuffledOrder(seed);
          return train_source_.MakeBatch(Slice(order, index, options_.batch_size), seed,
                                         options_.max_frames);
        };
  }

  void Step(BatchQueue& queue) {
    Stopwatch watch;
    const Batch batch = queue.Pop().value();
    time_.waiting += watch.Lap();
    const BatchResult result = objective_.Run(Pass::kTraining, batch, time_, queue.Peek());
    watch.Lap();
    if (result.stats.utterances > 0) {
      UpdateSettings settings = AdamWSettings(options_.RateAt(state_.step, steps_per_epoch_),
                                              options_.weight_decay, ++state_.updates);
      const double to_clip =
          options_.max_grad_norm > 0 ? result.gradient_norm / options_.max_grad_norm : 0;
      settings.gradient_scale =
          static_cast<float>(1 / std::max<double>(result.stats.utterances, to_clip));
      optimizer_.Update(settings);
    }
    time_.update += watch.Lap();
    NameSkips(result.skips);
    state_.epoch += result.stats;
    progress_.Show(++state_.step, state_.epoch.MeanLoss());
  }

  // Each utterance is named once, and counted in every epoch.
  void NameSkips(std::span<const Skip> skips) {
    for (const Skip& skip : skips) {
      if (named_.insert(skip.key).second) {
        LogWarning("skipping utterance {}: {}", skip.key, skip.reason);
      }
    }
  }

  EpochStats Validate() {
    constexpr size_t kUtterancesAtOnce = 24;
    std::vector<int> order(setup_.valid.size());
    std::iota(order.begin(), order.end(), 0);
    BatchQueue queue([&, index = size_t{0}]() mutable -> std::optional<Batch> {
      if (index * kUtterancesAtOnce >= order.size()) return std::nullopt;
      return valid_source_.MakeBatch(Slice(order, index++, kUtterancesAtOnce), 0,
                                     options_.max_frames);
    });
    EpochStats stats;
    TimeSpent ignored;
    while (const std::optional<Batch> batch = queue.Pop()) {
      const BatchResult result = objective_.Run(Pass::kInference, *batch, ignored, queue.Peek());
      NameSkips(result.skips);
      stats += result.stats;
    }
    return stats;
  }

  void RequireSome(const EpochStats& stats, const Corpus& corpus) const {
    if (stats.utterances > 0) return;
    throw Error("{}: no utterance could be used ({} skipped); the warnings above say why{}",
                corpus.dir, stats.skipped,
                state_.best_epoch > 0 ? ". If training diverged, lower --learn-rate" : "");
  }

  void FinishEpoch() {
    const auto epoch = static_cast<int>(state_.step / steps_per_epoch_);
    const EpochStats train = std::exchange(state_.epoch, {});
    RequireSome(train, setup_.train);
    const Stopwatch watch;
    const EpochStats valid = Validate();
    RequireSome(valid, setup_.valid);
    const bool best = state_.best_epoch == 0 || IsBetter(valid, state_.best_validation);
    if (best) {
      state_.best_epoch = epoch;
      state_.best_validation = valid;
      state_.best_parameters = network_.ToModel().parameters;
    }
    const int64_t skipped = train.skipped + valid.skipped;
    LogInfo(
        "epoch {}/{}: train loss {:.2f}, token error {:.2f}%; valid {:.2f}, {:.2f}%{}{}; {} left",
        epoch, options_.epochs, train.MeanLoss(), train.TokenError(), valid.MeanLoss(),
        valid.TokenError(), best ? " (best)" : "",
        skipped > 0 ? fmt::format("; skipped {}", skipped) : "", progress_.TimeLeft(state_.step));
    records_.push_back({epoch, train.MeanLoss(), valid.MeanLoss(), train.TokenError(),
                        valid.TokenError(), time_, watch.Elapsed()});
    WriteEpochRecords(records_, setup_.paths.model_dir);
    LogInfo("  {}, validation {:.2f} s", std::exchange(time_, {}).Summary(), watch.Elapsed());
  }

  void Save() {
    state_.model = network_.ToModel();
    state_.optimizer = optimizer_.State();
    state_.Write(setup_.CheckpointPath());
    if (state_.best_epoch > 0 && state_.step < last_step_) WriteBest("best.nnet");
  }

  void WriteBest(std::string_view name) const {
    Output output = Output::ToPath(Path(name));
    output.SyncOnClose();
    Codec<Model>::Write(output, true,
                        setup_.ForDecoding({network_.specs(), state_.best_parameters, {}}));
    output.Close();
  }

  const TrainingSetup& setup_;
  const TrainerOptions& options_;
  int64_t steps_per_epoch_;
  int64_t last_step_;
  ExampleSource train_source_;
  ExampleSource valid_source_;
  Checkpoint state_;  // Its model and optimiser are brought up to date only to be saved.
  Network network_;
  CtcObjective objective_;
  Optimizer optimizer_;
  Progress progress_;
  TimeSpent time_;
  std::vector<EpochRecord> records_;
  std::unordered_set<std::string> named_;
};

}  // namespace

bool Train(const TrainerOptions& options, const TrainerPaths& paths, Backend& backend,
           const std::function<bool()>& should_stop) {
  options.Check();
  if (FileExists(paths.model_dir + "/final.nnet") && !FileExists(paths.model_dir + "/input.conf")) {
    throw Error("{} holds a model that net-train did not make; choose another directory",
                paths.model_dir);
  }
  const TrainingSetup setup(options, paths);
  MakeDirectories(paths.model_dir);
  return TrainingRun(setup, backend).Run(should_stop);
}

}  // namespace hearken
