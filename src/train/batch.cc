#include "train/batch.h"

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
  for (const Example& example : examples) feats.push_back(example.feats);
  packed = PackFrames(feats);
  for (const int source : packed.sources) {
    keys.push_back(examples[source].key);
    labels.Append(examples[source].labels);
    seeds.push_back(examples[source].seed);
  }
}

std::vector<Example> SubBatch::Unpack() const {
  std::vector<Example> examples(keys.size());
  for (int i = 0; i < packed.layout.size(); ++i) {
    examples[packed.sources[i]] = {keys[i],
                                   UnpackFrames(packed.layout, packed.frames, i),
                                   {labels[i].begin(), labels[i].end()},
                                   seeds[i]};
  }
  return examples;
}

void Batch::AddParts(std::span<const Example> examples, int64_t max_frames) {
  while (!examples.empty()) {
    size_t count = 1;
    int64_t frames = examples[0].feats.rows();
    while (count < examples.size() && (frames += examples[count].feats.rows()) <= max_frames)
      ++count;
    parts.emplace_back(examples.first(count));
    examples = examples.subspan(count);
  }
}

}  // namespace hearken
