#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "lattice/lattice.h"

namespace hearken {

struct OraclePath {
  Lattice path;                // Linear, with the lattice's own arcs.
  std::vector<int32_t> words;  // Without wildcards.
  int64_t reference_length = 0;
  int64_t insertions = 0;
  int64_t deletions = 0;
  int64_t substitutions = 0;

  int64_t errors() const { return insertions + deletions + substitutions; }
};

// The path with the fewest word errors and, of several, the cheapest. `wildcards` is sorted, and
// its words count on neither side. The lattice must be topologically sorted and have a path. The
// search holds four bytes for each pair of a state and a reference word.
OraclePath FindOraclePath(const Lattice& lattice, std::span<const int32_t> reference,
                          std::span<const int32_t> wildcards);

}  // namespace hearken
