#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/simd-target.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/cpu/mixed-gemm.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken::cpu {
namespace {

enum class Engine { kTiled, kBlas, kMixed };

struct Setting {
  SimdTarget target;
  Precision precision;
  Engine engine = Engine::kTiled;
};

std::vector<Setting> AllSettings() {
  std::vector<Setting> settings;
  for (const SimdTarget target : AvailableSimdTargets()) {
    SelectSimdTarget(target);
    for (const Precision kind : {Precision::kFp32, Precision::kInt16}) {
      if (CpuBackend::Offers(kind)) settings.push_back({target, kind});
    }
    settings.push_back({target, Precision::kFp32, Engine::kMixed});
  }
  SelectSimdTarget();
  settings.push_back({CurrentSimdTarget(), Precision::kFp32, Engine::kBlas});
  return settings;
}

Matrix Transposed(const Matrix& matrix) {
  Matrix result(matrix.cols(), matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int col = 0; col < matrix.cols(); ++col) result(col, row) = matrix(row, col);
  }
  return result;
}

class Products : public testing::TestWithParam<Setting> {
 protected:
  Products() { SelectSimdTarget(GetParam().target); }
  ~Products() override { SelectSimdTarget(); }

  // Each way of asking for start + a * b.
  enum Way { kRows, kRowsOfTranspose, kTransposed, kStep, kWays };

  Matrix Multiply(int way, const Matrix& a, const Matrix& b, float start = 0, int threads = 1) {
    Workers workers(threads);
    const TiledGemm tiled(GetParam().precision, workers);
    const BlasGemm blas(workers);
    const MixedGemm mixed(workers, [](int, int, int) { return true; });
    const Gemm& gemm =
        *std::array<const Gemm*, 3>{&tiled, &blas, &mixed}[static_cast<int>(GetParam().engine)];
    // The spare column shows a write past the end of a row.
    Matrix wide(a.rows(), b.cols() + 1);
    std::ranges::fill(wide.values(), start);
    const MatrixView c = wide.View().Cols(0, b.cols());
    Scratch room, rows;
    float* const packed = room.Get(gemm.PanelsSize(b.rows(), b.cols()));
    const Panels panels = way == kRowsOfTranspose ? gemm.PackTransposeOf(Transposed(b), packed)
                                                  : gemm.Pack(b, packed);
    if (way == kTransposed) {
      const Matrix left = Transposed(a);
      gemm.Run({}, std::vector<TransposedProduct>{{left, {{b, c}}}});
    } else if (way == kStep) {
      const Gemm::StepRows step{rows.Get(gemm.StepRowsSize(a.rows(), a.cols())), a.rows(),
                                a.cols()};
      for (int row = 0; row < a.rows(); ++row) gemm.PackStepRow(&a(row, 0), row, step);
      gemm.MultiplyStep(step, panels, true, a.rows() % 2 == 0, c);
    } else {
      const Matrix bias(c.Rows(0, 1));
      gemm.Run(std::vector<Product>{{a, panels, way == kRows ? c : bias.View(), c}}, {});
    }
    for (int row = 0; row < a.rows(); ++row) EXPECT_EQ(wide(row, b.cols()), start);
    return Matrix(c);
  }

  // Errors are measured against the lengths of the row and the column.
  void Check(const Matrix& a, const Matrix& b, float start = 0) {
    const double limit =
        GetParam().precision == Precision::kInt16 ? std::sqrt(a.cols()) / 32000 + 2e-6 : 2e-6;
    std::vector<Matrix> results(kWays);
    for (int way = 0; way < kWays; ++way) results[way] = Multiply(way, a, b, start);
    for (int row = 0; row < a.rows(); ++row) {
      for (int col = 0; col < b.cols(); ++col) {
        double sum = start, a_squares = 0, b_squares = 0;
        for (int k = 0; k < a.cols(); ++k) {
          const double x = a(row, k), y = b(k, col);
          sum += x * y;
          a_squares += x * x;
          b_squares += y * y;
        }
        const double allowed = limit * std::sqrt(a_squares * b_squares) + 2e-7 * start;
        for (int way = 0; way < kWays; ++way) {
          ASSERT_NEAR(results[way](row, col), sum, allowed)
              << "way " << way << ", (" << row << ", " << col << ") of " << a.rows() << " x "
              << a.cols() << " x " << b.cols();
        }
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Products, testing::ValuesIn(AllSettings()), [](const auto& info) {
  if (info.param.engine == Engine::kBlas) return std::string("blas");
  if (info.param.engine == Engine::kMixed)
    return "mixed_" + std::string(EnumName(info.param.target));
  return (info.param.precision == Precision::kInt16 ? "int16_" : "fp32_") +
         std::string(EnumName(info.param.target));
});

TEST_P(Products, EveryHeightOfTile) {
  for (int rows = 1; rows <= 13; ++rows) Check(RandomMatrix(rows, 9, 1), RandomMatrix(9, 83, 2), 1);
}

TEST_P(Products, EveryWidthOfPanelUnderFewRows) {
  for (const int cols : {1, 7, 16, 17, 32, 33, 49, 64, 65, 100, 128, 150}) {
    for (int rows = 1; rows <= 3; ++rows)
      Check(RandomMatrix(rows, 5, 1), RandomMatrix(5, cols, 2), 1);
  }
}

TEST_P(Products, DepthsAroundRoundsAndBlocks) {
  for (const int depth : {1, 2, 7, 8, 15, 16, 17, 65, 320, 321, 640, 641, 1300}) {
    Check(RandomMatrix(5, depth, 1), RandomMatrix(depth, 18, 2), 1);
  }
}

TEST_P(Products, MoreRowsThanTheCacheHolds) {
  Check(RandomMatrix(1001, 3, 1), RandomMatrix(3, 5, 2));
}

TEST_P(Products, RowsAndColumnsOfAnySizeKeepTheirOwnPrecision) {
  Matrix a = RandomMatrix(6, 100, 1), b = RandomMatrix(100, 6, 2);
  constexpr float kScales[] = {0, 1e-12F, 1e-4F, 1, 300, 1e12F};
  for (int n = 0; n < 6; ++n) {
    for (int k = 0; k < 100; ++k) {
      a(n, k) *= kScales[n];
      b(k, n) *= kScales[n];
    }
  }
  Check(a, b);
}

TEST_P(Products, ConstantsAndLoneValuesDoNotOverflow) {
  Matrix a(3, 640);
  std::ranges::fill(a.Row(0), 17);
  std::ranges::fill(a.Row(1), -17);
  a(2, 5) = -3;
  Check(a, Transposed(a));
}

TEST_P(Products, NanAndInfinityReachTheirOwnRowOnly) {
  for (const float bad : {NAN, INFINITY}) {
    Matrix a = RandomMatrix(3, 40, 1);
    a(1, 4) = bad;
    for (int way = 0; way < kWays; ++way) {
      const Matrix c = Multiply(way, a, RandomMatrix(40, 20, 2));
      EXPECT_TRUE(AllFinite(c.Row(0)) && AllFinite(c.Row(2)));
      EXPECT_TRUE(std::ranges::none_of(c.Row(1), [](float x) { return std::isfinite(x); }));
    }
  }
}

TEST_P(Products, NoBitDependsOnThreadsOrOtherRows) {
  const Matrix a = RandomMatrix(203, 50, 1), b = RandomMatrix(50, 130, 2);
  const Matrix all = Multiply(kRows, a, b);
  for (int way = 0; way < kWays; ++way)
    EXPECT_TRUE(MatricesNear(Multiply(way, a, b, 0, 7), all, 1e-5)) << way;
  if (GetParam().engine != Engine::kTiled) return;  // OpenBLAS chooses its kernels by the shape.
  for (int way = 0; way < kWays; ++way) EXPECT_TRUE(Multiply(way, a, b, 0, 3) == all) << way;
  EXPECT_TRUE(Multiply(kStep, Matrix(a.View().Rows(7, 1)), b) == Matrix(all.View().Rows(7, 1)));
}

}  // namespace
}  // namespace hearken::cpu
