#include "matrix/cpu/mixed-gemm.h"

namespace hearken::cpu {

void MixedGemm::Run(std::span<const Product> products,
                    std::span<const TransposedProduct> transposed) const {
  if (!transposed.empty() ||
      !takes_blas_(products.front().a.rows(), products.front().a.cols(), products.front().c.cols()))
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
}

}  // namespace hearken::cpu
