#include "train/example-source.h"

#include <cmath>

namespace hearken {

std::vector<float> InputScales(const NetInputOptions& options, int feature_dim) {
  std::vector<float> scales;
  for (int frame = 0; frame < options.stack; ++frame) {
    for (int order = 0; order <= options.delta_order; ++order) {
      scales.insert(scales.end(), feature_dim, static_cast<float>(std::pow(3, order)));
    }
  }
  return scales;
}

Matrix MakeTrainingInput(ConstMatrixView normalized, const NetInputOptions& options, int offset) {
  const std::vector<float> scales = InputScales(options, normalized.cols());
  Matrix input = MakeNetInput(normalized, options, offset);
  for (int row = 0; row < input.rows(); ++row) {
    const std::span<float> frame = input.Row(row);
    for (size_t col = 0; col < frame.size(); ++col) frame[col] *= scales[col];
  }
  return input;
}

Batch ExampleSource::MakeBatch(std::span<const int> utterances, uint64_t epoch_seed,
                               int64_t max_frames) {
  Batch batch;
  std::vector<Example> examples;
  for (Example& example : MakeExamples(utterances, epoch_seed)) {
    if (std::string fault = ExampleFault(example); fault.empty()) {
      if (has_two_views_) {
        Random random(DeriveSeed(example.seed, "views"));
        example.second_view = example.feats;
        MaskView(random, example.feats);
        MaskView(random, example.second_view);
      }
      examples.push_back(std::move(example));
    } else {
      batch.skips.push_back({example.key, std::move(fault)});
    }
  }
  batch.AddParts(examples, max_frames);
  return batch;
}

}  // namespace hearken
