#include "scoring/error-rate.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"

namespace hearken {
namespace {

using Symbols = std::vector<int32_t>;

Symbols RandomSymbols(int longest, Random& random) {
  Symbols symbols(random.Below(longest + 1));
  for (int32_t& symbol : symbols) symbol = random.Below(3);
  return symbols;
}

int64_t DistanceByRecursion(std::span<const int32_t> a, std::span<const int32_t> b) {
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b);
  return std::min({DistanceByRecursion(a.subspan(1), b) + 1,
                   DistanceByRecursion(a, b.subspan(1)) + 1,
                   DistanceByRecursion(a.subspan(1), b.subspan(1)) + (a[0] != b[0] ? 1 : 0)});
}

TEST(CountEdits, TellsTheKindsApart) {
  const EditCounts edits = CountEdits(Symbols{1, 2, 3, 4, 5, 6, 7}, Symbols{3, 4, 9, 6, 7, 8});
  EXPECT_EQ(edits.insertions, 1);
  EXPECT_EQ(edits.deletions, 2);
  EXPECT_EQ(edits.substitutions, 1);
}

TEST(CountEdits, FindsTheFewest) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Symbols reference = RandomSymbols(6, random);
    const Symbols hypothesis = RandomSymbols(6, random);
    EXPECT_EQ(CountEdits(reference, hypothesis).total(),
              DistanceByRecursion(reference, hypothesis));
  }
}

TEST(AlignEdits, SpellsOutTheEditsThatWereCounted) {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Symbols reference = RandomSymbols(40, random);
    const Symbols hypothesis = RandomSymbols(40, random);
    const std::vector<Edit> edits = AlignEdits(reference, hypothesis);
    size_t i = 0;
    size_t j = 0;
    for (const Edit edit : edits) {
      if (edit == Edit::kCorrect || edit == Edit::kSubstitution) {
        EXPECT_EQ(reference.at(i) == hypothesis.at(j), edit == Edit::kCorrect);
      }
      if (edit != Edit::kInsertion) ++i;
      if (edit != Edit::kDeletion) ++j;
    }
    EXPECT_EQ(i, reference.size());
    EXPECT_EQ(j, hypothesis.size());
    const EditCounts counts = CountEdits(reference, hypothesis);
    EXPECT_EQ(std::count(edits.begin(), edits.end(), Edit::kInsertion), counts.insertions);
    EXPECT_EQ(std::count(edits.begin(), edits.end(), Edit::kDeletion), counts.deletions);
    EXPECT_EQ(std::count(edits.begin(), edits.end(), Edit::kSubstitution), counts.substitutions);
  }
}

}  // namespace
}  // namespace hearken
