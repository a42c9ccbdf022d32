#include "scoring/error-rate.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace hearken {
namespace {

// A cell of the edit table is [edits: 31 bits][last move: 2][substitutions: 31], so that the
// smallest of three candidates has the fewest edits, and a tie goes to the move with the lowest
// code. A row holds one cell for each prefix of the reference.
using Cell = uint64_t;
using Row = std::vector<Cell>;

constexpr Cell kOneEdit = Cell{1} << 33;
constexpr Cell kMoveMask = Cell{3} << 31;
constexpr Cell kPreferred = Cell{0} << 31;  // This code and the last go to the other two moves.
constexpr Cell kDelete = Cell{1} << 31;
constexpr Cell kAvoided = Cell{2} << 31;
constexpr Cell kSubstitutionMask = (Cell{1} << 31) - 1;

Row FirstRow(size_t reference_size, size_t hypothesis_size) {
  // The time grows with the product of the two.
  constexpr size_t kLongest = 1 << 20;
  if (const size_t size = std::max(reference_size, hypothesis_size); size > kLongest) {
    throw Error("a transcript has {} words or characters, and the limit is {}; score it in parts",
                size, kLongest);
  }
  Row row(reference_size + 1);
  for (size_t i = 0; i < row.size(); ++i) row[i] = i * kOneEdit + kDelete;
  return row;
}

// Extends the hypothesis by one symbol.
template <Cell kInsert, Cell kDiagonal>
void Advance(std::span<const int32_t> reference, int32_t symbol, Row& row) {
  Cell diagonal = row[0] & ~kMoveMask;
  Cell left = row[0] = diagonal + kOneEdit + kInsert;
  for (size_t i = 0; i < reference.size(); ++i) {
    const Cell above = row[i + 1] & ~kMoveMask;
    const Cell mismatch = static_cast<Cell>(reference[i] != symbol) * (kOneEdit + 1);
    const Cell best = std::min(above + kOneEdit + kInsert, diagonal + mismatch + kDiagonal);
    left = row[i + 1] = std::min(best, (left & ~kMoveMask) + kOneEdit + kDelete);
    diagonal = above;
  }
}

template <Cell kInsert, Cell kDiagonal>
std::vector<Edit> Align(std::span<const int32_t> reference, std::span<const int32_t> hypothesis) {
  // Only the first row of each block is kept, and the way back computes the others again, so
  // memory grows with the square root of the hypothesis's length.
  const size_t block = static_cast<size_t>(std::sqrt(hypothesis.size())) + 1;
  std::vector<Row> block_starts;
  Row row = FirstRow(reference.size(), hypothesis.size());
  for (size_t j = 0; j < hypothesis.size(); ++j) {
    if (j % block == 0) block_starts.push_back(row);
    Advance<kInsert, kDiagonal>(reference, hypothesis[j], row);
  }

  std::vector<Edit> edits;
  std::vector<Row> rows(block);
  size_t i = reference.size();
  size_t j = hypothesis.size();
  while (j > 0) {
    const size_t first = (j - 1) / block * block;
    row = block_starts[first / block];
    for (size_t k = first; k < j; ++k) {
      Advance<kInsert, kDiagonal>(reference, hypothesis[k], row);
      rows[k - first] = row;
    }
    while (j > first) {
      const Cell move = rows[j - 1 - first][i] & kMoveMask;
      if (move != kInsert) --i;
      if (move != kDelete) --j;
      if (move == kDiagonal) {
        edits.push_back(reference[i] == hypothesis[j] ? Edit::kCorrect : Edit::kSubstitution);
      } else {
        edits.push_back(move == kInsert ? Edit::kInsertion : Edit::kDeletion);
      }
    }
  }
  edits.insert(edits.end(), i, Edit::kDeletion);
  std::reverse(edits.begin(), edits.end());
  return edits;
}

}  // namespace

EditCounts CountEdits(std::span<const int32_t> reference, std::span<const int32_t> hypothesis) {
  Row row = FirstRow(reference.size(), hypothesis.size());
  for (const int32_t symbol : hypothesis) Advance<kPreferred, kAvoided>(reference, symbol, row);
  const auto substitutions = static_cast<int64_t>(row.back() & kSubstitutionMask);
  const int64_t gaps = static_cast<int64_t>(row.back() / kOneEdit) - substitutions;
  const int64_t growth = std::ssize(hypothesis) - std::ssize(reference);
  return {(gaps + growth) / 2, (gaps - growth) / 2, substitutions};
}

std::vector<Edit> AlignEdits(std::span<const int32_t> reference,
                             std::span<const int32_t> hypothesis) {
  return Align<kPreferred, kAvoided>(reference, hypothesis);
}

std::vector<Edit> AlignEditsPreferringPairs(std::span<const int32_t> reference,
                                            std::span<const int32_t> hypothesis) {
  return Align<kAvoided, kPreferred>(reference, hypothesis);
}

}  // namespace hearken
