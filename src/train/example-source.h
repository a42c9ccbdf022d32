#pragma once
#include <span>
#include <vector>

#include "feat/net-input.h"
#include "train/augment.h"
#include "train/batch.h"

namespace hearken {

// Factors that bring each column of a network's input to a like size: deltas are several times
// smaller than the features. Only training sees them; the model absorbs them when it is saved.
std::vector<float> InputScales(const NetInputOptions& options, int feature_dim);

// MakeNetInput, with those factors.
Matrix MakeTrainingInput(ConstMatrixView normalized, const NetInputOptions& options,
                         int offset = 0);

// Turns a corpus's utterances into examples. One thread at a time may use it.
class ExampleSource {
 public:
  virtual ~ExampleSource() = default;

  // An utterance's examples depend only on the epoch's seed and its key.
  Batch MakeBatch(std::span<const int> utterances, uint64_t epoch_seed, int64_t max_frames);

  // In proportion to the frames that MakeBatch would give it, as far as that is known without
  // reading the utterance.
  virtual float ExpectedLength(int utterance, uint64_t epoch_seed) const = 0;

 protected:
  // `augment` is null if there is none.
  explicit ExampleSource(const AugmentOptions* augment)
      : has_two_views_(augment != nullptr && augment->consistency > 0) {}

  static uint64_t SeedOf(uint64_t epoch_seed, std::string_view purpose, std::string_view key) {
    return DeriveSeed(DeriveSeed(epoch_seed, purpose), key);
  }

 private:
  // Among them may be some that ExampleFault describes.
  virtual std::vector<Example> MakeExamples(std::span<const int> utterances,
                                            uint64_t epoch_seed) = 0;

  bool has_two_views_;
};

}  // namespace hearken
