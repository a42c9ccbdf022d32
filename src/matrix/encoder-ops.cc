#include "matrix/encoder-ops.h"

#include <algorithm>
#include <numeric>

namespace hearken {
namespace {

bool HasShape(ConstDeviceView view, int rows, size_t cols) {
  return view.rows() == rows && static_cast<size_t>(view.cols()) == cols;
}

}  // namespace

void EncoderOps::PackDense(const LinearShape& shape, ConstMatrixView affine, DeviceView packed) {
  HEARKEN_CHECK(shape.inputs > 0 && shape.outputs > 0);
  HEARKEN_CHECK(affine.rows() == shape.outputs && affine.cols() == shape.inputs + 1);
  HEARKEN_CHECK(HasShape(packed, 1, PackedDenseSize(shape)));
  DoPackDense(shape, affine, packed);
}

void EncoderOps::Dense(const DenseArgs& args) {
  HEARKEN_CHECK(HasShape(args.packed, 1, PackedDenseSize(args.shape)));
  HEARKEN_CHECK(args.input.cols() == args.shape.inputs);
  HEARKEN_CHECK(HasShape(args.output, args.input.rows(), args.shape.outputs));
  if (!args.input.empty()) DoDense(args);
}

void EncoderOps::LayerNorm(const LayerNormArgs& args) {
  const int rows = args.values.rows();
  const int cols = args.values.cols();
  HEARKEN_CHECK(HasShape(args.parameters, 2, cols) && HasShape(args.output, rows, cols));
  HEARKEN_CHECK(args.addend.empty() || HasShape(args.addend, rows, cols));
  if (!args.values.empty()) DoLayerNorm(args);
}

void EncoderOps::Depthwise(const DepthwiseArgs& args) {
  const int channels = args.parameters.cols();
  HEARKEN_CHECK(args.parameters.rows() == args.time.kernel * args.frequency.kernel + 1);
  HEARKEN_CHECK(channels > 0 && args.output.cols() % channels == 0);
  HEARKEN_CHECK(args.input.cols() == args.input_bands ||
                args.input.cols() == args.input_bands * channels);
  if (!args.output.empty()) DoDepthwise(args);
}

void EncoderOps::Attention(const AttentionArgs& args) {
  const int width = args.output.cols();
  const int rows = std::accumulate(args.lengths.begin(), args.lengths.end(), 0);
  HEARKEN_CHECK(args.heads > 0 && width % args.heads == 0 && args.output.rows() == rows);
  HEARKEN_CHECK(HasShape(args.input, rows, size_t{3} * width));
  if (args.output.empty()) return;
  HEARKEN_CHECK(std::ranges::min(args.lengths) > 0);
  if (!args.positions.empty()) {
    HEARKEN_CHECK(args.positions.cols() == width && HasShape(args.position_bias, 1, width));
    HEARKEN_CHECK(args.positions.rows() % 2 == 1 &&
                  args.positions.rows() >= 2 * std::ranges::max(args.lengths) - 1);
  }
  DoAttention(args);
}

void EncoderOps::Glu(ConstDeviceView input, DeviceView output) {
  HEARKEN_CHECK(HasShape(input, output.rows(), size_t{2} * output.cols()));
  if (!output.empty()) DoGlu(input, output);
}

void EncoderOps::Add(ConstDeviceView source, DeviceView target) {
  HEARKEN_CHECK(HasShape(source, target.rows(), target.cols()));
  if (!target.empty()) DoAdd(source, target);
}

}  // namespace hearken
