#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "feat/net-input.h"
#include "train/augment.h"
#include "train/corpus.h"
#include "train/example-source.h"

namespace hearken {

struct FeatureSurvey {
  int dim = 0;
  uint64_t fingerprint = 0;  // Of the first usable utterance.
  DoubleMatrix stats;        // Of all of them, if the options need them.
};
FeatureSurvey SurveyFeatures(const Corpus& corpus, const NetInputOptions& options);

// Reads all the features at these speeds, and sets the corpus's lengths. Returns a fingerprint that
// changes when any of them do.
uint64_t ScanFeatures(Corpus& corpus, const std::vector<std::string>& speed_tags);

// Reads a corpus's features and turns them into examples.
class FeatureSource final : public ExampleSource {
 public:
  // With no augmentation, each utterance is prepared as it is for decoding.
  FeatureSource(const Corpus& corpus, const NetInputRecipe& recipe, int feature_dim,
                std::optional<AugmentOptions> augment);
  ~FeatureSource() override;

  float ExpectedLength(int utterance, uint64_t epoch_seed) const override;

 private:
  struct Variant;
  Variant& AddVariant(const NetInputRecipe& recipe, const std::string& tag);
  Matrix ReadNormalized(Variant& variant, const std::string& key) const;
  Example MakeExample(int utterance, uint64_t epoch_seed);
  std::vector<Example> MakeExamples(std::span<const int> utterances, uint64_t epoch_seed) override;

  const Corpus& corpus_;
  NetInputOptions options_;
  int feature_dim_;
  std::optional<AugmentOptions> augment_;
  std::vector<std::unique_ptr<Variant>> variants_;  // The original first.
  std::vector<Variant*> speeds_;
  std::vector<double> speed_factors_;
};

}  // namespace hearken
