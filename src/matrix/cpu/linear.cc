#include "matrix/cpu/linear.h"

#include <vector>

namespace hearken::cpu {

void Affine(const Gemm& gemm, Scratch& scratch, const AffineArgs& args) {
  const ConstMatrixView weights(args.parameters.data(), args.output.cols(), args.input.cols());
  const ConstMatrixView bias(weights.data() + weights.size(), 1, weights.rows());
  float* const panels = scratch.Get(gemm.PanelsSize(weights.cols(), weights.rows()));
  const Product product{OnHost(args.input), gemm.PackTransposeOf(weights, panels), bias,
                        OnHost(args.output)};
  gemm.Run({&product, 1});
}

void AffineGradient(const Gemm& gemm, Workers& workers, Scratch& scratch,
                    const AffineGradientArgs& args) {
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
