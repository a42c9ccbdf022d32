#include "matrix/cpu/blas-gemm.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "matrix/cpu/openblas.h"

namespace hearken::cpu {
namespace {

// Each call of OpenBLAS packs both its operands, which a smaller part would not repay.
constexpr int kSmallestPart = 96;

ConstMatrixView ViewOf(const Panels& b) { return {b.data, b.depth, b.cols}; }

void Multiply(const Product& product, Range rows, Range cols) {
  const MatrixView c = product.c.Rows(rows.begin, rows.size()).Cols(cols.begin, cols.size());
  const ConstMatrixView addend = product.addend;
  if (!addend.empty() && addend.data() != product.c.data()) {
    for (int row = 0; row < c.rows(); ++row)
      std::copy_n(addend.data() + cols.begin, c.cols(), &c(row, 0));
  }
  BlasMultiply(product.a.Rows(rows.begin, rows.size()), false,
               ViewOf(product.b).Cols(cols.begin, cols.size()), !addend.empty(), c);
}

}  // namespace

size_t BlasGemm::PanelsSize(int depth, int cols) const {
  return RoundUp<size_t>(static_cast<size_t>(depth) * cols, kLineFloats);
}

Panels BlasGemm::Pack(ConstMatrixView b, float* panels) const {
  const MatrixView target(panels, b.rows(), b.cols());
  for (int row = 0; row < b.rows(); ++row) std::ranges::copy(b.Row(row), &target(row, 0));
  return {panels, b.rows(), b.cols()};
}

Panels BlasGemm::PackTransposeOf(ConstMatrixView b, float* panels) const {
  const MatrixView target(panels, b.cols(), b.rows());
  workers_.ForRanges(b.rows(), kLineFloats, [&](Range rows) {
    for (int col = 0; col < b.cols(); ++col) {
      for (int row = rows.begin; row < rows.end; ++row) target(col, row) = b(row, col);
    }
  });
  return {panels, b.cols(), b.rows()};
}

void BlasGemm::Run(std::span<const Product> products,
                   std::span<const TransposedProduct> transposed) const {
  const auto count_parts = [](int size, int most) {
    return std::clamp(size / kSmallestPart, 1, most);
  };
  std::vector<std::function<void()>> tasks;
  for (const TransposedProduct& product : transposed) {
    const int parts = count_parts(product.a.cols(),
                                  DivideUp(workers_.size(), static_cast<int>(transposed.size())));
    for (int part = 0; part < parts; ++part) {
      tasks.emplace_back([&product, cols = Part(product.a.cols(), parts, part, kLineFloats)] {
        for (const auto& [b, c] : product.targets) {
          BlasMultiply(product.a.Cols(cols.begin, cols.size()), true, b, true,
                       c.Rows(cols.begin, cols.size()));
        }
      });
    }
  }
  if (!products.empty()) {
    const MatrixView first = products.front().c;
    const int row_parts = count_parts(first.rows(), workers_.size());
    const int col_parts = count_parts(first.cols(), workers_.size() / row_parts);
    for (int part = 0; part < row_parts * col_parts; ++part) {
      tasks.emplace_back([=] {
        for (const Product& product : products) {
          Multiply(product, Part(first.rows(), row_parts, part / col_parts, kSmallestPart / 2),
                   Part(product.c.cols(), col_parts, part % col_parts, kSmallestPart / 2));
        }
      });
    }
  }
  workers_.ForEach(static_cast<int>(tasks.size()), [&](int task, Scratch&) { tasks[task](); });
}

size_t BlasGemm::ScratchSize(std::span<const int>) const { return 0; }

size_t BlasGemm::StepRowsSize(int capacity, int depth) const { return PanelsSize(capacity, depth); }

void BlasGemm::PackStepRow(const float* values, int row, const StepRows& rows) const {
  std::copy_n(values, rows.depth, rows.data + ptrdiff_t{row} * rows.depth);
}

void BlasGemm::MultiplyStep(const StepRows& a, const Panels& b, bool add, bool,
                            MatrixView c) const {
  BlasMultiply({a.data, c.rows(), a.depth}, false, ViewOf(b), add, c);
}

}  // namespace hearken::cpu
