#include "train/batch.h"

#include "base/random.h"
#include "matrix/ctc-labels.h"
#include "model/feature-checks.h"

namespace hearken {

std::string ExampleFault(const Example& example) {
  const char* fault = FeatureFault(example.feats);
  return fault != nullptr ? fault : LengthFault(example);
}

std::string LengthFault(const Example& example) {
  const int64_t needed = MinimumCtcFrames(example.labels);
  if (needed <= example.feats.rows()) return "";
  return fmt::format(
      "its {} labels need {} frames but it has {}; check its transcript, or "
      "subsample less",
      example.labels.size(), needed, example.feats.rows());
}

SubBatch::SubBatch(std::span<const Example> examples) {
  std::vector<ConstMatrixView> feats;
  views = !examples.empty() && !examples[0].second_view.empty() ? 2 : 1;
  for (const Example& example : examples) {
    HEARKEN_CHECK(example.frames() == int64_t{views} * example.feats.rows());
    feats.push_back(example.feats);
    if (views == 2) feats.push_back(example.second_view);
  }
  packed = PackFrames(feats);
  for (const int source : packed.sources) {
    const Example& example = examples[source / views];
    const bool is_first = source % views == 0;
    if (is_first) keys.push_back(example.key);
    labels.Append(example.labels);
    seeds.push_back(is_first ? example.seed : DeriveSeed(example.seed, "second view"));
  }
}

std::vector<Example> SubBatch::Unpack() const {
  std::vector<Example> examples(keys.size());
  const auto frames_of = [&](int i) { return UnpackFrames(packed.layout, packed.frames, i); };
  for (int i = 0; i < packed.layout.size(); i += views) {
    examples[PlaceOf(i)] = {Key(i),
                            frames_of(i),
                            {labels[i].begin(), labels[i].end()},
                            seeds[i],
                            views == 2 ? frames_of(i + 1) : Matrix()};
  }
  return examples;
}

void Batch::AddParts(std::span<const Example> examples, int64_t max_frames) {
  while (!examples.empty()) {
    size_t count = 1;
    int64_t frames = examples[0].frames();
    while (count < examples.size() && (frames += examples[count].frames()) <= max_frames) ++count;
    parts.emplace_back(examples.first(count));
    examples = examples.subspan(count);
  }
}

}  // namespace hearken
