#pragma once
#include <string>
#include <vector>

#include "model/lstm/network.h"
#include "model/memory-budget.h"
#include "train/batch.h"
#include "train/epoch-stats.h"

namespace hearken {

// A label on the greedy path, and the first frame of its run.
struct GreedyToken {
  int32_t label;
  int frame;
  float posterior = 0;  // At that frame; set only on request.
};

// Takes each frame's best token, merges repeats and drops blanks.
std::vector<GreedyToken> GreedyPath(const BatchLayout& layout, std::span<const int32_t> best,
                                    int utterance);

struct Hypothesis {
  std::string key;
  std::vector<GreedyToken> tokens;
};

struct BatchResult {
  EpochStats stats;
  std::vector<Hypothesis> hypotheses;  // Of the utterances used, in the order given.
  std::vector<Skip> skips;             // The batch's own, then those found here.
  double gradient_norm = 0;            // Not finite if only the utterances' sum overflows.
};

// Follows a batch's gradient as it is made.
class GradientWatcher {
 public:
  virtual ~GradientWatcher() = default;

  // The ops for this layer's part, and for those of later layers, have all been issued. Some or all
  // layers may go without this call, as in a batch with no usable utterance.
  virtual void LayerFinished(int layer) = 0;

  // The gradient is cleared and made again, whatever was said to be finished.
  virtual void StartingAgain() = 0;
};

// Runs batches through a network under the CTC loss. Every trainer is built on it: with a label
// for each frame, every frame counts as an utterance of its own, whose CTC loss is exactly its
// cross-entropy.
class CtcObjective {
 public:
  // Throws unless the network can be trained.
  explicit CtcObjective(Network& network, Targets targets = Targets::kSequence,
                        bool want_posteriors = false);
  CtcObjective(const CtcObjective&) = delete;
  CtcObjective& operator=(const CtcObjective&) = delete;

  // In training, leaves the sum of the utterances' gradients in the network, for an optimiser to
  // use up. An utterance whose loss or gradient is not finite is skipped and leaves no trace.
  // Whatever does not fit in memory is split. `next`, if given, starts its upload meanwhile.
  BatchResult Run(Pass pass, const Batch& batch, TimeSpent& time, const Batch* next = nullptr);

  // The weight on the divergence between two views, for examples that have them.
  void SetConsistency(float weight) { consistency_ = weight; }
  void Watch(GradientWatcher& watcher) { watcher_ = &watcher; }

 private:
  // What comes after a part.
  struct NextWork {
    const SubBatch* next = nullptr;  // To upload meanwhile.
    bool ends_batch = false;
  };

  MemoryBudget::Bytes Need(Pass pass, const BatchLayout& batch, size_t loss_bytes = 0) const;
  void ClearGradient();
  BatchResult Attempt(Pass pass, const Batch& batch, TimeSpent& time, const Batch* next);
  void RunPart(Pass pass, const SubBatch& part, BatchResult& result, TimeSpent& time,
               NextWork next_work);
  void RunWithoutFailures(Pass pass, const SubBatch& part, std::span<const float> losses,
                          BatchResult& result, TimeSpent& time, NextWork next_work);
  Matrix Posteriors(ConstDeviceView logits);
  void Record(const SubBatch& part, std::span<const int32_t> best, ConstMatrixView posteriors,
              std::span<const float> losses, BatchResult& result);
  double GradientNorm();
  BatchResult RunWithoutOverflows(const Batch& batch, TimeSpent& time);

  Network& network_;
  Backend& backend_;
  MemoryBudget budget_{backend_, [this] { network_.ReleaseBatchMemory(); }};
  Targets targets_;
  bool want_posteriors_;
  float consistency_ = 0;
  GradientWatcher* watcher_ = nullptr;
};

}  // namespace hearken
