// Damage that fuzzing has shown to matter. tests/cli/limits.bats has the oversized input.
#include <string>
#include <vector>

#include "lattice/lattice-io.h"
#include "support/test-support.h"
#include "table/bytes.h"

namespace hearken {
namespace {

TEST(Damage, ABinaryLatticeHasNoNegativeLabel) {
  auto lattice = Load<Lattice>("\n0 1 5 1,2,3\n1\n\n");
  lattice.tokens[0] = -3;
  EXPECT_TRUE(FailsWith([&] { Load<Lattice>(Store(lattice)); }, {"negative"}));
  lattice.tokens[0] = 3;
  lattice.arcs[0].word = -5;
  EXPECT_TRUE(FailsWith([&] { Load<Lattice>(Store(lattice)); }, {"negative"}));
}

}  // namespace
}  // namespace hearken
