#include <algorithm>
#include <memory>
#include <vector>

#include "matrix/cpu/int8/ops.h"
#include "matrix/cpu/int8/packed-matrix.h"

namespace hearken::int8 {
namespace {

class Affine final : public Op {
 public:
  Affine(const LayerWeights& weights, float* memory)
      : matrix_(kernels_, weights.matrices.front(), 1, memory),
        biases_(PadParts(weights.vectors, 1)) {}

  size_t SharedScratchSize(const BatchLayout&) const override { return 0; }

  size_t WorkerScratchSize(const BatchLayout&) const override {
    return kTaskFrames * (matrix_.width() + matrix_.depth() / sizeof(float));
  }

  void Run(cpu::Workers& workers, const BatchLayout& batch, ConstMatrixView input,
           MatrixView output, float*) const override {
    workers.ForEach(cpu::DivideUp(input.rows(), kTaskFrames), [&](int task, cpu::Scratch& scratch) {
      const int first = task * kTaskFrames;
      const int frames = std::min(kTaskFrames, input.rows() - first);
      auto* sums = reinterpret_cast<int32_t*>(scratch.Get(WorkerScratchSize(batch)));
      auto* inputs = reinterpret_cast<uint8_t*>(sums + kTaskFrames * matrix_.width());
      float scales[kTaskFrames];
      for (int i = 0; i < frames; ++i) {
        scales[i] = matrix_.QuantizeInput(&input(first + i, 0), inputs + i * matrix_.depth());
      }
      matrix_.Multiply(inputs, frames, sums);
      for (int i = 0; i < frames; ++i) {
        kernels_.scale.dequantize(matrix_.Scaled(sums, i, scales[i]), biases_.data(), output.cols(),
                                  &output(first + i, 0));
      }
    });
  }

 private:
  static constexpr int kTaskFrames = 48;

  Kernels kernels_;
  PackedMatrix matrix_;
  std::vector<float> biases_;
};

}  // namespace

size_t PackedAffineSize(const LayerWeights& weights) {
  return PackedMatrix::Size(weights.matrices.front(), 1);
}

std::unique_ptr<Op> MakeAffine(const LayerWeights& weights, float* memory) {
  return std::make_unique<Affine>(weights, memory);
}

}  // namespace hearken::int8
