#include "model/lstm/packed-frames.h"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace hearken {

PackedFrames PackFrames(std::span<const ConstMatrixView> utterances) {
  static std::atomic<uint64_t> last_id = 0;
  PackedFrames packed;
  packed.id = ++last_id;
  if (utterances.empty()) return packed;
  packed.sources.resize(utterances.size());
  std::iota(packed.sources.begin(), packed.sources.end(), 0);
  std::ranges::stable_sort(
      packed.sources, [&](int a, int b) { return utterances[a].rows() > utterances[b].rows(); });
  const int cols = utterances[0].cols();
  std::vector<int> lengths;
  for (const int source : packed.sources) {
    HEARKEN_CHECK(utterances[source].cols() == cols);
    lengths.push_back(utterances[source].rows());
  }
  packed.layout = BatchLayout(std::move(lengths));

  std::vector<float> values;
  values.reserve(static_cast<size_t>(packed.layout.rows()) * cols);
  for (int step = 0; step < packed.layout.steps(); ++step) {
    for (int utterance = 0; utterance < packed.layout.active(step); ++utterance) {
      const std::span<const float> frame = utterances[packed.sources[utterance]].Row(step);
      values.insert(values.end(), frame.begin(), frame.end());
    }
  }
  packed.frames = Matrix(packed.layout.rows(), cols, std::move(values));
  return packed;
}

Matrix UnpackFrames(const BatchLayout& layout, ConstMatrixView packed, int utterance) {
  Matrix frames(layout.length(utterance), packed.cols());
  for (int step = 0; step < frames.rows(); ++step) {
    std::ranges::copy(packed.Row(layout.row(utterance, step)), frames.Row(step).begin());
  }
  return frames;
}

}  // namespace hearken
