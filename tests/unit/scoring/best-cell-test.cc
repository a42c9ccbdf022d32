#include "scoring/best-cell.h"

#include "support/test-support.h"

namespace hearken {
namespace {

TEST(SmoothErrors, PassesOverALuckyCellButNotAClearBest) {
  DoubleMatrix errors(3, 5,
                      {9, 5, 5, 9, 4,  //
                       5, 5, 5, 9, 9,  //
                       9, 5, 9, 9, 9});
  EXPECT_EQ(ChooseBestCell(errors).col, 4);
  GridCell best = ChooseBestCell(SmoothErrors(errors));
  EXPECT_EQ(std::pair(best.row, best.col), std::pair(1, 1));
  for (double& count : errors.values()) count *= 100;
  best = ChooseBestCell(SmoothErrors(errors));
  EXPECT_EQ(std::pair(best.row, best.col), std::pair(0, 4));
}

}  // namespace
}  // namespace hearken
