#include "matrix/cpu/int8/linear.h"

#include <algorithm>

namespace hearken::int8 {

size_t PackedLinearSize(const LinearShape& shape) {
  return cpu::RoundUp(shape.outputs, kPanel) + PackedMatrix::Size(shape.outputs, shape.inputs, 1);
}

void PackLinear(const LinearWeights& weights, float* packed) {
  PackedMatrix::Pack(weights.matrix, 1, PadParts(weights.bias, 1, packed));
}

void Linear(const Kernels& kernels, cpu::Workers& workers, const LinearArgs& args) {
  constexpr int kTaskFrames = 48;
  const ConstMatrixView input = cpu::OnHost(args.input);
  const MatrixView output = cpu::OnHost(args.output);
  const float* const biases = args.packed.data();
  const PackedMatrix matrix(kernels, output.cols(), input.cols(), 1,
                            biases + cpu::RoundUp(output.cols(), kPanel));
  workers.ForEach(cpu::DivideUp(input.rows(), kTaskFrames), [&](int task, cpu::Scratch& scratch) {
    const int first = task * kTaskFrames;
    const int frames = std::min(kTaskFrames, input.rows() - first);
    auto* sums = reinterpret_cast<int32_t*>(
        scratch.Get(kTaskFrames * (matrix.width() + matrix.depth() / sizeof(float))));
    auto* inputs = reinterpret_cast<uint8_t*>(sums + kTaskFrames * matrix.width());
    float scales[kTaskFrames];
    for (int i = 0; i < frames; ++i) {
      scales[i] = matrix.QuantizeInput(&input(first + i, 0), inputs + i * matrix.depth());
    }
    matrix.Multiply(inputs, frames, sums);
    for (int i = 0; i < frames; ++i) {
      kernels.scale.dequantize(matrix.Scaled(sums, i, scales[i]), biases, output.cols(),
                               &output(first + i, 0));
    }
  });
}

}  // namespace hearken::int8
