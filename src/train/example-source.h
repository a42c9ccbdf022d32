#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "feat/net-input.h"
#include "train/augment.h"
#include "train/corpus.h"

namespace hearken {

// Factors that bring each column of a network's input to a like size: deltas are several times
// smaller than the features. Only training sees them; the model absorbs them when it is saved.
std::vector<float> InputScales(const NetInputOptions& options, int feature_dim);

struct FeatureSurvey {
  int dim = 0;
  uint64_t fingerprint = 0;  // Of the first usable utterance.
  DoubleMatrix stats;        // Of all of them, on request.
};
FeatureSurvey SurveyFeatures(const Corpus& corpus, bool want_stats);

// Changes when any utterance's features do, at any of these speeds. It reads them all.
uint64_t FingerprintFeatures(const Corpus& corpus, const std::vector<std::string>& speed_tags);

// Reads a corpus's features and turns them into examples. One thread at a time may use it.
class ExampleSource {
 public:
  // With no augmentation, each utterance is prepared as it is for decoding.
  ExampleSource(const Corpus& corpus, const NetInputRecipe& recipe, int feature_dim,
                std::optional<AugmentOptions> augment);
  ~ExampleSource();

  // An example depends only on the epoch's seed and the utterance's key.
  Batch MakeBatch(std::span<const int> utterances, uint64_t epoch_seed, int64_t max_frames);

 private:
  struct Variant;
  Variant& AddVariant(const NetInputRecipe& recipe, const std::string& tag);
  Matrix ReadNormalized(Variant& variant, const std::string& key) const;
  Matrix Finish(ConstMatrixView normalized, int offset) const;
  Example MakeExample(int utterance, uint64_t epoch_seed);

  const Corpus& corpus_;
  NetInputOptions options_;
  int feature_dim_;
  std::vector<float> scales_;
  std::optional<AugmentOptions> augment_;
  std::vector<std::unique_ptr<Variant>> variants_;  // The original first.
  std::vector<Variant*> speeds_;
};

}  // namespace hearken
