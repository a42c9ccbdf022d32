#include <vector>

#include "search/compact-fixture.h"

namespace hearken::compact_test {
namespace {

TEST_F(CompactTest, ABoostActsEarlyAndPartialMatchesKeepNone) {
  BuildSmall();
  // The sounds favour cbab by 2, and the model abab by 11.5. At the first frame, ab is further
  // ahead of cbab than the beam allows.
  Matrix scores = Peaks("cbab", 50);
  scores.Row(0)[2] = -2;
  EXPECT_EQ(Say(scores, {}, 8), "abab");
  const double plain_cost = path_.graph_cost;
  EXPECT_EQ(Say(scores, {{{"cbab"}, 9}}, 8), "abab");
  EXPECT_EQ(Say(scores, {{{"cbab"}, 12}}, 8), "cbab");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.5 + 7 + 1) - 12, 1e-4);

  // However large the boost, a phrase that only begins like the speech changes nothing.
  EXPECT_EQ(Say(Peaks("abab", 200), {{{"abab", "c"}, 60}, {{"ababc"}, 60}}), "abab");
  EXPECT_NEAR(path_.graph_cost, plain_cost, 1e-4);
  EXPECT_EQ(Say(Peaks("cbab", 200), {{{"cbac"}, 60}}, 12), "cbab");
}

TEST_F(CompactTest, NewWordsCostWhatRareOnesDo) {
  BuildSmall();
  const std::vector<HotPhrase> phrases{{{"cac"}, 1}, {{"listed", "bb"}, 2}};
  EXPECT_EQ(Say(Peaks("ab|ca_c|c"), phrases), "ab cac c");
  EXPECT_EQ(frames_, (std::vector<WordFrames>{{0, 2}, {3, 7}, {8, 9}}));
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.1 + 0.25 + 3 + 3 + 1) - 1, 1e-4);
  EXPECT_EQ(Say(Peaks("bc|b_b"), phrases), "listed bb");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.5 + 3 + 3 + 1) - 2, 1e-4);
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"zz"}, 1}}); }, {"'zz'", "cannot be spelled"}));
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"ab"}, -1}}); }, {"at least 0"}));
}

}  // namespace
}  // namespace hearken::compact_test
