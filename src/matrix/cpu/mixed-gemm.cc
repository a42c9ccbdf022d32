#include "matrix/cpu/mixed-gemm.h"

namespace hearken::cpu {

void MixedGemm::Run(std::span<const Product> products,
                    std::span<const TransposedProduct> transposed) const {
  const bool is_forward = transposed.empty();
  const ConstMatrixView inputs =
      is_forward ? products.front().a : transposed.front().targets.front().b;
  const int outputs = is_forward ? products.front().c.cols() : transposed.front().a.cols();
  if (!takes_blas_(inputs.rows(), inputs.cols(), outputs))
    return TiledGemm::Run(products, transposed);
  for (const Product& product : products) {
    UnpackBlocks(product.b, plain_, [&](Range depth, ConstMatrixView plain) {
      const Product part{product.a.Cols(depth.begin, depth.size()),
                         {plain.data(), plain.rows(), plain.cols()},
                         depth.begin == 0 ? product.addend : product.c,
                         product.c};
      blas_.Run({&part, 1}, {});
    });
  }
  blas_.Run({}, transposed);
}

}  // namespace hearken::cpu
