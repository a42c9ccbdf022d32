#include "matrix/cpu/affine.h"

#include <cblas.h>

#include <algorithm>

namespace hearken::cpu {
namespace {

constexpr int kRowsInTask = 256;

// c = op(a) * op(b) + keep * c
void Gemm(ConstMatrixView a, CBLAS_TRANSPOSE a_op, ConstMatrixView b, CBLAS_TRANSPOSE b_op,
          float keep, MatrixView c) {
  cblas_sgemm(CblasRowMajor, a_op, b_op, c.rows(), c.cols(),
              a_op == CblasTrans ? a.rows() : a.cols(), 1, a.data(), static_cast<int>(a.stride()),
              b.data(), static_cast<int>(b.stride()), keep, c.data(), static_cast<int>(c.stride()));
}

}  // namespace

void MakeBlasSerial() { openblas_set_num_threads(1); }

void Affine(Workers& workers, const AffineArgs& args) {
  const ConstMatrixView weights(args.parameters.data(), args.output.cols(), args.input.cols());
  const float* bias = weights.data() + weights.size();
  workers.ForRanges(args.input.rows(), kRowsInTask, [&](Range rows) {
    const MatrixView output = OnHost(args.output).Rows(rows.begin, rows.size());
    for (int row = 0; row < output.rows(); ++row) std::copy_n(bias, output.cols(), &output(row, 0));
    Gemm(OnHost(args.input).Rows(rows.begin, rows.size()), CblasNoTrans, weights, CblasTrans, 1,
         output);
  });
}

void AffineGradient(Workers& workers, const AffineGradientArgs& args) {
  const ConstMatrixView input = OnHost(args.input);
  const ConstMatrixView output_grad = OnHost(args.output_grad);
  const ConstMatrixView weights(args.parameters.data(), output_grad.cols(), input.cols());
  const MatrixView weight_grad(args.parameter_grad.data(), weights.rows(), weights.cols());
  float* const bias_grad = weight_grad.data() + weight_grad.size();

  constexpr int kColsInTask = 128;
  workers.ForRanges(input.cols(), kColsInTask, [&](Range cols) {
    Gemm(output_grad, CblasTrans, input.Cols(cols.begin, cols.size()), CblasNoTrans, 1,
         weight_grad.Cols(cols.begin, cols.size()));
  });
  workers.ForRanges(output_grad.cols(), 4 * kColsInTask, [&](Range cols) {
    for (int row = 0; row < output_grad.rows(); ++row) {
      for (int col = cols.begin; col < cols.end; ++col) bias_grad[col] += output_grad(row, col);
    }
  });
  if (args.input_grad.empty()) return;
  workers.ForRanges(input.rows(), kRowsInTask, [&](Range rows) {
    Gemm(output_grad.Rows(rows.begin, rows.size()), CblasNoTrans, weights, CblasNoTrans, 0,
         OnHost(args.input_grad).Rows(rows.begin, rows.size()));
  });
}

}  // namespace hearken::cpu
