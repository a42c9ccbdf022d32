#include "train/trainer.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/counted.h"
#include "base/log.h"
#include "io/directory-lock.h"
#include "io/files.h"
#include "train/batch-feed.h"
#include "train/parallel/shared-objective.h"
#include "train/progress.h"
#include "train/run-files.h"

namespace hearken {
namespace {

bool IsBetter(const EpochStats& a, const EpochStats& b) {
  // A model that overflows on some utterances must not win by having been asked less.
  return std::tuple(a.skipped, a.errors, a.loss) < std::tuple(b.skipped, b.errors, b.loss);
}

// Every rank runs this in step with the others, on results that they have all agreed on.
class TrainingRun {
 public:
  TrainingRun(const TrainingSetup& setup, Checkpoint state, Backend& backend, Ranks& ranks,
              const std::function<bool()>& should_stop)
      : setup_(setup),
        options_(setup.options),
        ranks_(ranks),
        should_stop_(should_stop),
        steps_per_epoch_((setup.train.size() - 1) / options_.batch_size + 1),
        last_step_(steps_per_epoch_ * options_.epochs),
        train_feed_(setup, Pass::kTraining, backend.is_gpu(), ranks.rank(), ranks.size()),
        valid_feed_(setup, Pass::kInference, backend.is_gpu(), ranks.rank(), ranks.size()),
        state_(std::move(state)),
        network_(backend, state_.model),
        optimizer_(network_, UpdateRule::kAdamW, state_.optimizer,
                   options_.optimizer == OptimizerKind::kMuon),
        objective_(network_, ranks),
        progress_(steps_per_epoch_, options_.epochs) {
    objective_.SetConsistency(options_.augment.consistency);
  }
  TrainingRun(const TrainingRun&) = delete;
  TrainingRun& operator=(const TrainingRun&) = delete;
  ~TrainingRun() { ranks_.WhileWaiting(); }

  bool Run() {
    RequireSameStart();
    Announce();
    if (ranks_.leads()) files_.emplace(setup_, state_, IsFinished());
    if (!state_.last_good) state_.last_good = Snapshot();
    StartFromState();
    // A wait for other ranks never finds the state half changed. When one of them is killed, the
    // launcher gives the rest a signal, and then little time.
    ranks_.WhileWaiting([this] {
      if (unsaved_ && should_stop_()) Save();
    });
    try {
      while (!IsFinished()) {
        if (!AwaitsValidation()) Step();
        if (AwaitsValidation() && !stopping_) FinishEpoch();
        if (IsFinished()) break;
        if (stopping_ || since_saved_.Elapsed() >= options_.checkpoint_interval) Save();
        if (stopping_) return false;
      }
    } catch (const RankFailure&) {
      if (unsaved_) Save();
      throw;
    }
    state_.last_good.reset();
    Save();
    if (files_) {
      const EpochRecord kept = files_->KeptEpoch(state_);
      LogInfo("kept epoch {}, with a validation token error of {:.2f}%, as {}/final.nnet",
              kept.epoch, kept.valid_error, setup_.paths.model_dir);
    }
    return true;
  }

 private:
  bool AwaitsValidation() const {
    return state_.step % steps_per_epoch_ == 0 &&
           state_.epoch.utterances + state_.epoch.skipped > 0;
  }

  bool IsFinished() const { return state_.step >= last_step_ && !AwaitsValidation(); }

  std::string Place(int64_t step) const {
    return fmt::format("epoch {}, batch {}", step / steps_per_epoch_ + 1,
                       step % steps_per_epoch_ + 1);
  }

  void RequireSameStart() {
    // Each rank works out Muon's step by itself, with its own matrix products.
    if (options_.optimizer == OptimizerKind::kMuon) {
      const std::vector<std::string> all =
          ranks_.Gather(std::string(EnumName(network_.backend().precision())));
      if (std::ranges::count(all, all.front()) != std::ssize(all))
        throw Error("the ranks use different precisions; give them all --precision=fp32");
    }
    const std::vector<std::string> starts = ranks_.Gather(fmt::format(
        "{} {} {} {} {} {}", options_.Settings(), options_.max_rollbacks,
        setup_.feature_fingerprint, state_.data_fingerprint, state_.step, state_.rollbacks));
    const auto other = std::ranges::adjacent_find(starts, std::not_equal_to());
    if (other == starts.end()) return;
    throw Error(
        "rank {} has other options, data or another checkpoint than rank 0; give all ranks the "
        "same command, and paths that every machine shares",
        other - starts.begin() + 1);
  }

  void Announce() const {
    LogInfo(
        "{} training and {} validation utterances ({} left out); {} inputs, {} outputs, {} "
        "parameters; {}",
        setup_.train.size(), setup_.valid.size(), setup_.train.left_out + setup_.valid.left_out,
        network_.input_dim(), network_.output_dim(), network_.parameters().cols(),
        network_.backend().Description());
    if (ranks_.size() > options_.batch_size) {
      LogWarning("the {} ranks share batches of {}, so some are idle; raise --batch-size",
                 ranks_.size(), options_.batch_size);
    }
    if (state_.step > 0 && state_.step < last_step_) LogInfo("resuming at {}", Place(state_.step));
  }

  // Queues every batch that is left, epoch after epoch, so that none is waited for between them.
  void StartFromState() {
    if (files_)
      files_->RewindTo(static_cast<int>(state_.step / steps_per_epoch_ - AwaitsValidation()));
    queue_.reset();
    queue_ = train_feed_.Start(state_.step, last_step_);
  }

  SharedResult ComputeGradient() {
    const Stopwatch watch;
    const Batch share = queue_->Pop().value();
    time_.waiting += watch.Elapsed();
    return objective_.Train(share, queue_->Peek(), time_, should_stop_);
  }

  // An error in a pass, such as a damaged archive, leaves the state whole and worth keeping.
  SharedResult SaveIfFails(const std::function<SharedResult()>& pass) {
    try {
      return pass();
    } catch (const Error&) {
      try {
        if (unsaved_) Save();
      } catch (const Error& error) {
        LogWarning("could not write a last checkpoint: {}", error.what());
      }
      throw;
    }
  }

  void Step() {
    const SharedResult result = SaveIfFails([&] { return ComputeGradient(); });
    stopping_ = result.stop;
    if (!std::isfinite(result.gradient_norm)) return RollBack("the numbers overflow");
    Stopwatch watch;
    LossWatch losses = state_.losses;
    const Health health = losses.Judge(result.stats, result.overflows);
    if (health == Health::kDiverged && options_.max_rollbacks > 0) {
      return RollBack(
          fmt::format("{} batches in a row did far worse than earlier ones", losses.bad_in_a_row));
    }
    if (health == Health::kGood && IsSnapshotDue()) state_.last_good = Snapshot();
    state_.losses = losses;
    if (result.stats.utterances > 0) Update(result);
    time_.update += watch.Lap();
    NameSkips(result.skips);
    state_.epoch += result.stats;
    ++state_.step;
    unsaved_ = true;
    if (ranks_.leads()) progress_.Show(state_.step, state_.epoch.MeanLoss());
  }

  void Update(const SharedResult& result) {
    const float rate =
        std::ldexp(options_.RateAt(state_.step, steps_per_epoch_), -state_.rollbacks);
    UpdateSettings settings = AdamWSettings(rate, options_.weight_decay, ++state_.updates);
    const double to_clip =
        options_.max_grad_norm > 0 ? result.gradient_norm / options_.max_grad_norm : 0;
    settings.gradient_scale =
        static_cast<float>(1 / std::max<double>(result.stats.utterances, to_clip));
    if (options_.optimizer == OptimizerKind::kMuon) {
      optimizer_.Update(MuonSettingsFor(rate, options_.weight_decay), settings);
    } else {
      optimizer_.Update(settings);
    }
  }

  // By steps and never by the clock, so that it does not matter when a run was stopped.
  bool IsSnapshotDue() const {
    constexpr int kStepsBetween = 100;
    const int64_t last = state_.last_good->step;
    return state_.step >= last + kStepsBetween ||
           state_.step / steps_per_epoch_ > last / steps_per_epoch_;
  }

  TrainingState& Snapshot() {
    state_.model = network_.ToModel();
    state_.optimizer = optimizer_.State();
    return state_;
  }

  void RollBack(std::string_view cause) {
    const int64_t step = std::min(state_.step, last_step_ - 1);
    if (state_.rollbacks >= options_.max_rollbacks) {
      throw Error(
          "training diverged at {}, after {}: {}; raise --max-rollbacks, or start "
          "afresh with a lower --learn-rate",
          Place(step), Counted(state_.rollbacks, "rollback"), cause);
    }
    ++state_.rollbacks;
    static_cast<TrainingState&>(state_) = *state_.last_good;
    LogWarning("training diverged at {}: {}; rolling back to {}, and halving --learn-rate to {:g}",
               Place(step), cause, Place(state_.step),
               std::ldexp(options_.learn_rate, -state_.rollbacks));
    optimizer_.Restore(state_.model.parameters, state_.optimizer);
    Save();
    StartFromState();
  }

  // Each utterance is named once, and counted in every epoch.
  void NameSkips(std::span<const Skip> skips) {
    for (const Skip& skip : skips) {
      if (named_.insert(skip.key).second) {
        LogWarning("skipping utterance {}: {}", skip.key, skip.reason);
      }
    }
  }

  SharedResult Validate() {
    return objective_.Validate(*valid_feed_.Start(0, valid_feed_.batches_in_epoch()), should_stop_);
  }

  // Utterances that an earlier epoch could use are not at fault.
  bool HasUsedSome(const EpochStats& stats, const Corpus& corpus) {
    if (stats.utterances > 0) return true;
    if (state_.best_epoch == 0) {
      throw Error("{}: no utterance could be used ({} skipped); the warnings above say why",
                  corpus.dir, stats.skipped);
    }
    RollBack(fmt::format("no utterance of {} has a finite loss", corpus.dir));
    return false;
  }

  void FinishEpoch() {
    if (!HasUsedSome(state_.epoch, setup_.train)) return;
    const Stopwatch watch;
    const SharedResult result = SaveIfFails([&] { return Validate(); });
    stopping_ = result.stop;
    if (stopping_) return;
    if (!std::isfinite(result.gradient_norm)) return RollBack("the numbers overflow");
    NameSkips(result.skips);
    const EpochStats& valid = result.stats;
    if (!HasUsedSome(valid, setup_.valid)) return;

    const auto epoch = static_cast<int>(state_.step / steps_per_epoch_);
    const EpochStats train = std::exchange(state_.epoch, {});
    const bool best = state_.best_epoch == 0 || IsBetter(valid, state_.best_validation);
    if (best) {
      state_.best_epoch = epoch;
      state_.best_validation = valid;
      state_.best_parameters = network_.ToModel().parameters;
    }
    unsaved_ = true;
    const int64_t skipped = train.skipped + valid.skipped;
    LogInfo(
        "epoch {}/{}: train loss {:.2f}, token error {:.2f}%; valid {:.2f}, {:.2f}%{}{}; {} left",
        epoch, options_.epochs, train.MeanLoss(), train.TokenError(), valid.MeanLoss(),
        valid.TokenError(), best ? " (best)" : "",
        skipped > 0 ? fmt::format("; skipped {}", skipped) : "", progress_.TimeLeft(state_.step));
    if (files_) {
      files_->AddEpoch({epoch, train.MeanLoss(), valid.MeanLoss(), train.TokenError(),
                        valid.TokenError(), time_, watch.Elapsed()});
    }
    LogTimeSpent(watch.Elapsed());
  }

  // After the first epoch, and again if the data becomes the bottleneck.
  void LogTimeSpent(double validation_seconds) {
    const TimeSpent time = std::exchange(time_, {});
    const double waited = objective_.TakeWaitingTime();
    const bool starves =
        time.waiting > std::max(1.0, time.forward + time.ctc + time.backward + time.update);
    const bool is_news = !has_starved_ || (starves && !*has_starved_);
    has_starved_ = starves || has_starved_.value_or(false);
    LogVerbose(is_news ? 0 : 1, "  {}{}, validation {:.2f} s{}", time.Summary(),
               ranks_.size() > 1 ? fmt::format(" ({:.2f} s of it waiting for ranks)", waited) : "",
               validation_seconds,
               starves ? "; reading and preparing the data is the bottleneck" : "");
  }

  void Save() {
    unsaved_ = false;
    if (!files_) return;
    // Weights that have overflowed are about to be rolled back; the last checkpoint does as well.
    if (IsFinished() || HasFiniteWeights(network_)) {
      Snapshot();
      files_->Save(state_, IsFinished());
    }
    since_saved_.Lap();
  }

  const TrainingSetup& setup_;
  const TrainerOptions& options_;
  Ranks& ranks_;
  const std::function<bool()>& should_stop_;
  int64_t steps_per_epoch_;
  int64_t last_step_;
  BatchFeed train_feed_;
  BatchFeed valid_feed_;
  Checkpoint state_;  // Only Snapshot brings its model and optimiser up to date.
  Network network_;
  Optimizer optimizer_;
  SharedObjective objective_;
  std::optional<RunFiles> files_;  // The leader's.
  Progress progress_;
  TimeSpent time_;
  Stopwatch since_saved_;
  std::optional<bool> has_starved_;  // For data, in some epoch. Nothing before the first.
  bool unsaved_ = false;
  bool stopping_ = false;
  std::unordered_set<std::string> named_;
  std::unique_ptr<BatchQueue> queue_;  // Last, so that it stops before the rest goes.
};

}  // namespace

bool Train(const TrainerOptions& options, const TrainerPaths& paths, Backend& backend,
           const std::function<bool()>& should_stop, Ranks& ranks) {
  options.Check();
  if (FileExists(paths.model_dir + "/final.nnet") && !FileExists(paths.model_dir + "/input.conf")) {
    throw Error("{} holds a model that net-train did not make; choose another directory",
                paths.model_dir);
  }
  // A second run refuses at once, and one with bad data makes no directory.
  std::optional<DirectoryLock> lock;
  if (ranks.leads() && IsDirectory(paths.model_dir)) lock.emplace(paths.model_dir);
  ranks.Gather("");
  const TrainingSetup setup(options, paths);
  if (ranks.leads() && !lock) {
    MakeDirectories(paths.model_dir);
    lock.emplace(paths.model_dir);
  }
  Checkpoint state = setup.StartingState();
  RequireRoomToTrain(state.model, options, backend);
  return TrainingRun(setup, std::move(state), backend, ranks, should_stop).Run();
}

bool Train(const TrainerOptions& options, const TrainerPaths& paths, Backend& backend,
           const std::function<bool()>& should_stop) {
  Ranks alone;
  return Train(options, paths, backend, should_stop, alone);
}

}  // namespace hearken
