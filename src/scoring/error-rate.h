#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace hearken {

struct EditCounts {
  int64_t insertions = 0;
  int64_t deletions = 0;
  int64_t substitutions = 0;

  int64_t total() const { return insertions + deletions + substitutions; }
};

// The fewest edits that turn `reference` into `hypothesis` (Wagner and Fischer, 1974), in memory
// linear in the reference. Among equally short ways, the three counts are those that Kaldi reports.
EditCounts CountEdits(std::span<const int32_t> reference, std::span<const int32_t> hypothesis);

enum class Edit : uint8_t { kCorrect, kInsertion, kDeletion, kSubstitution };

// The edits that CountEdits counts, and the correct symbols between them, from first to last.
std::vector<Edit> AlignEdits(std::span<const int32_t> reference,
                             std::span<const int32_t> hypothesis);

// As few edits, but where ways tie, it pairs words from the end, as Kaldi's align-text does.
std::vector<Edit> AlignEditsPreferringPairs(std::span<const int32_t> reference,
                                            std::span<const int32_t> hypothesis);

}  // namespace hearken
