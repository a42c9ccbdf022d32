#include "model/weights.h"

#include "support/test-support.h"

namespace hearken {
namespace {

TEST(Weights, AreFoundByNameAndShapeAndSharedByCopies) {
  Weights weights;
  weights.Add("bias", std::vector<float>{1, 2, 3});
  EXPECT_EQ(weights.precision(), Precision::kFp32);
  const Matrix matrix = RandomMatrix(3, 5, 1);
  weights.Add("matrix", int8::Quantize(matrix));
  EXPECT_EQ(weights.precision(), Precision::kInt8);

  const float* values = weights.GetVector("bias", 3).data();
  const Weights copy = weights;
  weights = {};
  EXPECT_EQ(copy.GetVector("bias", 3).data(), values);
  EXPECT_EQ(values[2], 3);
  EXPECT_TRUE(MatricesNear(copy.GetMatrix("matrix", 3, 5).ToFloats(), matrix, 0.03));
  EXPECT_TRUE(FailsWith([&] { copy.GetVector("gain", 3); }, {"no array named gain"}));
  EXPECT_TRUE(FailsWith([&] { copy.GetMatrix("matrix", 5, 3); }, {"matrix is 3x5", "5x3"}));
  EXPECT_TRUE(FailsWith([&] { Weights(copy).Add("bias", std::vector<float>{1}); }, {"two arrays"}));
}

}  // namespace

}  // namespace hearken
