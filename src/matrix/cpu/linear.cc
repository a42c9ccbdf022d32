#include "matrix/cpu/linear.h"

#include <algorithm>
#include <vector>

namespace hearken::cpu {

size_t PackedLinearSize(const Gemm& gemm, const LinearShape& shape) {
  return RoundUp(shape.outputs, kLineFloats) + gemm.PanelsSize(shape.inputs, shape.outputs);
}

void PackLinear(const Gemm& gemm, const LinearShape& shape, const float* parameters,
                float* packed) {
  const ConstMatrixView weights(parameters, shape.outputs, shape.inputs);
  std::copy_n(parameters + weights.size(), shape.outputs, packed);
  gemm.PackTransposeOf(weights, packed + RoundUp(shape.outputs, kLineFloats));
}

void Linear(const Gemm& gemm, const LinearArgs& args) {
  const LinearShape& shape = args.shape;
  const ConstMatrixView bias(args.packed.data(), 1, shape.outputs);
  const Panels weights{bias.data() + RoundUp(shape.outputs, kLineFloats), shape.inputs,
                       shape.outputs};
  const Product product{OnHost(args.input), weights, bias, OnHost(args.output)};
  gemm.Run({&product, 1}, {});
}

void LinearGradient(const Gemm& gemm, Workers& workers, Scratch& scratch,
                    const LinearGradientArgs& args) {
  const ConstMatrixView input = OnHost(args.input);
  const ConstMatrixView output_grad = OnHost(args.output_grad);
  const ConstMatrixView weights(args.parameters.data(), output_grad.cols(), input.cols());
  const MatrixView weight_grad(args.parameter_grad.data(), weights.rows(), weights.cols());
  float* const bias_grad = weight_grad.data() + weight_grad.size();

  constexpr int kColsInTask = 512;
  workers.ForRanges(output_grad.cols(), kColsInTask, [&](Range cols) {
    for (int row = 0; row < output_grad.rows(); ++row) {
      for (int col = cols.begin; col < cols.end; ++col) bias_grad[col] += output_grad(row, col);
    }
  });
  std::vector<Product> products;
  if (!args.input_grad.empty()) {
    float* const panels = scratch.Get(gemm.PanelsSize(weights.rows(), weights.cols()));
    products.push_back({output_grad, gemm.Pack(weights, panels), {}, OnHost(args.input_grad)});
  }
  const TransposedProduct transposed{output_grad, {{input, weight_grad}}};
  gemm.Run(products, {&transposed, 1});
}

}  // namespace hearken::cpu
