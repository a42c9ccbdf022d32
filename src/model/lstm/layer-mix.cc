#include "model/lstm/layer-mix.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "feat/transform/cmvn.h"

namespace hearken {

LayerMix LayerMix::Even(std::vector<int> layers, std::span<const DoubleMatrix> stats) {
  HEARKEN_CHECK(!layers.empty() && layers.size() == stats.size());
  const auto count = static_cast<int>(layers.size());
  LayerMix mix{std::move(layers), Matrix(count, stats[0].cols() - 1)};
  for (int row = 0; row < count; ++row) {
    const double frames = CountFrames(stats[row]);
    for (int col = 0; col < mix.weights.cols(); ++col) {
      const double mean = stats[row](0, col) / frames;
      const double variance = stats[row](1, col) / frames - mean * mean;
      // A feature that hardly varies has only rounding to add.
      if (variance > 1e-6 * mean * mean + 1e-20)
        mix.weights(row, col) = static_cast<float>(1 / (count * std::sqrt(variance)));
    }
  }
  return mix;
}

Matrix LayerMix::Apply(ConstMatrixView frames) const {
  const int width = weights.cols();
  HEARKEN_CHECK(frames.cols() == weights.rows() * width);
  Matrix mixed(frames.rows(), width);
  for (int row = 0; row < frames.rows(); ++row) {
    float* const sums = &mixed(row, 0);
    for (int layer = 0; layer < weights.rows(); ++layer) {
      const float* const values = &frames(row, layer * width);
      const float* const factors = &weights(layer, 0);
      for (int col = 0; col < width; ++col) sums[col] += factors[col] * values[col];
    }
  }
  return mixed;
}

}  // namespace hearken
