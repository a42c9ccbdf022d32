#pragma once

#include <span>
#include <vector>

#include "train/frozen/encoder-examples.h"

namespace hearken {

// How a mix of layers becomes a probe's input.
struct ProbeInput {
  int repeat;
  int subsample;
  int tokens;
};

// Tries mixes of an encoder's layers on examples that have each of `layers`, which follow on from
// each other. The examples must outlive it.
class LayerProbe {
 public:
  LayerProbe(std::vector<int> layers, std::span<const EncodedExample> train,
             std::span<const EncodedExample> valid, const ProbeInput& input);

  // The even mix of those from `first` to `last`.
  LayerMix Mix(int first, int last) const;

  // Trains a very small BiLSTM on the mix, and returns its validation loss for each label. Threads
  // may do so at once.
  double MeasureLoss(const LayerMix& mix) const;

 private:
  std::vector<Example> Prepare(std::span<const EncodedExample> encoded, const LayerMix& mix) const;

  std::vector<int> layers_;
  std::span<const EncodedExample> train_;
  std::span<const EncodedExample> valid_;
  ProbeInput input_;
  std::vector<DoubleMatrix> stats_;  // Of each layer.
};

}  // namespace hearken
