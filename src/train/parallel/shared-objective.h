#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "matrix/rank-sum.h"
#include "train/batch-queue.h"
#include "train/ctc-objective.h"
#include "train/parallel/ranks.h"

namespace hearken {

// A rank's share of some utterances, in the order given. They are dealt so that the ranks' sums of
// `weight` are nearly equal.
std::vector<int> ShareOf(std::span<const int> utterances, int rank, int ranks,
                         const std::function<int64_t(int)>& weight);

// What all the ranks found together. It is the same on each, so they all act alike.
struct SharedResult {
  EpochStats stats;
  std::vector<Skip> skips = {};
  int64_t overflows = 0;  // Those of the skips that happened in the network.
  // Of the summed gradient. Not finite if that has overflowed, or if the weights have.
  double gradient_norm = 0;
  bool stop = false;  // Some rank has been told to.
};

// The CTC objective of batches that the ranks share.
class SharedObjective : private GradientWatcher {
 public:
  SharedObjective(Network& network, Ranks& ranks);

  void SetConsistency(float weight) { objective_.SetConsistency(weight); }

  // Leaves the sum of all the ranks' gradients in the network. `share` may be empty.
  SharedResult Train(const Batch& share, const Batch* next, TimeSpent& time,
                     const std::function<bool()>& should_stop);

  // Uses up the queue, which holds this rank's share. A result that says stop is incomplete.
  SharedResult Validate(BatchQueue& queue, const std::function<bool()>& should_stop);

  // The seconds that Train has waited for other ranks since this was last asked.
  double TakeWaitingTime();

 private:
  struct Report;

  void LayerFinished(int layer) override;
  void StartingAgain() override;
  Report Combine(const Report& own);
  void AwaitSum();
  void AgreeOnNorm(SharedResult& result);

  Network& network_;
  Ranks& ranks_;
  std::unique_ptr<RankSum> sum_;  // Null for a single rank.
  CtcObjective objective_;
  bool overlaps_ = false;  // Layers are summed one by one, during the backward pass.
  int unsent_layers_ = 0;
  bool outdated_ = false;  // The gradient has changed since a part of it was sent.
  double waiting_ = 0;
};

}  // namespace hearken
