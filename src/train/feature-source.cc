#include "train/feature-source.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/checksum.h"
#include "io/files.h"
#include "model/feature-checks.h"

namespace hearken {

FeatureSurvey SurveyFeatures(const Corpus& corpus, const NetInputOptions& options) {
  FeatureSurvey survey;
  const std::string path = FeatsPath(corpus.dir, "");
  TableReader<Matrix> reader("scp:" + path);
  for (const auto& entry : reader) {
    if (FeatureFault(entry.value) != nullptr) continue;
    if (survey.dim == 0) {
      survey.dim = entry.value.cols();
      for (const float value : entry.value.values()) {
        survey.fingerprint = DeriveSeed(survey.fingerprint, std::bit_cast<uint32_t>(value));
      }
    }
    if (!options.needs_stats()) break;
    WithContext(reader.Where(),
                [&] { AccumulateTrainingStats(options.normalize, entry.value, survey.stats); });
  }
  if (survey.dim == 0) {
    throw Error("{}: every utterance is empty or holds NaN; make the features again", path);
  }
  return survey;
}

uint64_t ScanFeatures(Corpus& corpus, const std::vector<std::string>& speed_tags) {
  uint64_t sum = 0;                              // So that the order of the index does not matter.
  std::vector<std::pair<uint64_t, int>> frames;  // By a hash of the key, at the first speed.
  for (const std::string& tag : speed_tags) {
    const std::string path = FeatsPath(corpus.dir, tag);
    if (!FileExists(path)) continue;  // FeatureSource says so, with the remedy.
    for (const auto& [key, feats] : TableReader<Matrix>("scp:" + path)) {
      sum += DeriveSeed(DeriveSeed(DeriveSeed(0, tag), key), Crc32(AsBytes(feats.values())));
      if (&tag == &speed_tags.front()) frames.emplace_back(DeriveSeed(0, key), feats.rows());
    }
  }
  std::ranges::sort(frames);
  corpus.lengths.assign(corpus.size(), 0);
  for (int utterance = 0; utterance < corpus.size(); ++utterance) {
    const uint64_t hash = DeriveSeed(0, corpus.Key(utterance));
    const auto found = std::ranges::lower_bound(frames, std::pair(hash, 0));
    if (found != frames.end() && found->first == hash)
      corpus.lengths[utterance] = static_cast<float>(found->second);
  }
  return sum;
}

// The features at one speed.
struct FeatureSource::Variant {
  std::string path;
  RandomAccessTableReader<Matrix> feats;
  Normalizer normalizer;
};

FeatureSource::FeatureSource(const Corpus& corpus, const NetInputRecipe& recipe, int feature_dim,
                             std::optional<AugmentOptions> augment)
    : ExampleSource(augment ? &*augment : nullptr),
      corpus_(corpus),
      options_(recipe.options),
      feature_dim_(feature_dim),
      augment_(std::move(augment)) {
  Variant& original = AddVariant(recipe, "");
  if (!augment_) return;
  speed_factors_ = augment_->Speeds();
  for (const std::string& tag : augment_->SpeedTags()) {
    speeds_.push_back(tag.empty() ? &original : &AddVariant(recipe, tag));
  }
}

FeatureSource::~FeatureSource() = default;

FeatureSource::Variant& FeatureSource::AddVariant(const NetInputRecipe& recipe,
                                                  const std::string& tag) {
  const std::string path = FeatsPath(corpus_.dir, tag);
  if (!tag.empty() && !FileExists(path)) {
    throw Error("{} is missing, and --speeds needs it; run steps/make_fbank.sh --speed {}", path,
                tag.substr(2));
  }
  return *variants_.emplace_back(new Variant{path, RandomAccessTableReader<Matrix>("scp:" + path),
                                             Normalizer(recipe, corpus_.dir, tag)});
}

// Features that cannot be used come back as they are, for ExampleFault to describe.
Matrix FeatureSource::ReadNormalized(Variant& variant, const std::string& key) const {
  const Matrix* stored = variant.feats.Find(key);
  Matrix feats = stored != nullptr ? *stored : Matrix();
  if (FeatureFault(feats) != nullptr) return feats;
  WithContext(fmt::format("{}: utterance {}", variant.path, key), [&] {
    if (feats.cols() != feature_dim_) {
      throw Error(
          "it has {} columns but the first training utterance has {}; make all features "
          "with the same settings",
          feats.cols(), feature_dim_);
    }
    variant.normalizer.Apply(key, feats);
  });
  return feats;
}

// Repeats MakeExample's first two draws.
float FeatureSource::ExpectedLength(int utterance, uint64_t epoch_seed) const {
  if (!augment_) return corpus_.lengths[utterance];
  Random random(SeedOf(epoch_seed, "augment", corpus_.Key(utterance)));
  const double speed = speed_factors_[random.Below(static_cast<int>(speeds_.size()))];
  return static_cast<float>(corpus_.lengths[utterance] / speed / DrawTempo(*augment_, random));
}

Example FeatureSource::MakeExample(int utterance, uint64_t epoch_seed) {
  const std::string key = corpus_.Key(utterance);
  Example example{key, {}, corpus_.Labels(utterance), SeedOf(epoch_seed, "dropout", key)};
  if (augment_) {
    Random random(SeedOf(epoch_seed, "augment", key));
    const Matrix feats =
        ReadNormalized(*speeds_[random.Below(static_cast<int>(speeds_.size()))], key);
    if (FeatureFault(feats) == nullptr) {
      const Matrix changed = Augment(feats, *augment_, random);
      example.feats = MakeTrainingInput(changed, options_, random.Below(options_.subsample));
      if (ExampleFault(example).empty()) return example;
    }
    // Made too short for its labels, perhaps; the original may still do.
  }
  example.feats = ReadNormalized(*variants_.front(), key);
  if (FeatureFault(example.feats) == nullptr)
    example.feats = MakeTrainingInput(example.feats, options_);
  return example;
}

std::vector<Example> FeatureSource::MakeExamples(std::span<const int> utterances,
                                                 uint64_t epoch_seed) {
  std::vector<Example> examples;
  examples.reserve(utterances.size());
  for (const int utterance : utterances) examples.push_back(MakeExample(utterance, epoch_seed));
  return examples;
}

}  // namespace hearken
