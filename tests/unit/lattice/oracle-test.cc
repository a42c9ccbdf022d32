#include "lattice/oracle.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "hypotheses.h"
#include "scoring/error-rate.h"

namespace hearken {
namespace {

using Words = std::vector<int32_t>;

// Word 0 is no word, and some states are dead ends or cannot be reached.
Lattice DrawLattice(Random& random) {
  constexpr int kStates = 7;
  Lattice lattice;
  const auto draw_weight = [&] {
    return lattice.MakeWeight(random.Uniform(), random.Uniform(), Words{1 + random.Below(5)});
  };
  for (int state = 0; state < kStates; ++state) {
    lattice.AddState();
    if (state == kStates - 1 || random.Below(4) == 0) lattice.finals[state] = draw_weight();
    for (int count = random.Below(4); count > 0 && state < kStates - 1; --count) {
      const int target = state + 1 + random.Below(std::min(3, kStates - 1 - state));
      lattice.arcs.push_back({state, target, random.Below(5), draw_weight()});
    }
  }
  return lattice;
}

TEST(FindOraclePath, IsTheCheapestOfThePathsWithFewestErrors) {
  constexpr int32_t kWildcard = 4;
  const auto counted = [](Words words) {
    std::erase(words, int32_t{kWildcard});
    return words;
  };
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Lattice lattice = DrawLattice(random);
    const Hypotheses all = ListPaths(lattice);
    if (all.paths.empty()) continue;
    Words reference(random.Below(6));
    for (int32_t& word : reference) word = 1 + random.Below(4);
    const auto rank = [&](const Path& path) {
      return std::pair(CountEdits(counted(reference), counted(path.words)).total(), all.Cost(path));
    };
    const Path best = std::ranges::min(all.paths, {}, rank);

    const OraclePath oracle = FindOraclePath(lattice, reference, Words{kWildcard});
    EXPECT_EQ(oracle.errors(), rank(best).first);
    EXPECT_EQ(oracle.words, counted(best.words));
    EXPECT_EQ(oracle.insertions - oracle.deletions,
              std::ssize(oracle.words) - oracle.reference_length);
    ExpectSamePath(ListPaths(oracle.path).Best(), best);
  }
}

}  // namespace
}  // namespace hearken
