#pragma once
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-format.h"

namespace hearken {

// Streams a compact graph to a file, one state of the language model or grammar at a time. Each
// becomes a prefix tree of the words that leave it, with their costs pushed towards the root in
// the log semiring (Mohri and Riley, 2001). A branch stops where only one word is left.
class CompactWriter {
 public:
  static constexpr float kNever = std::numeric_limits<float>::infinity();

  struct WordArc {
    int32_t word;  // Of the lexicon.
    float cost;    // Finite.
    uint32_t target;
  };

  struct WordState {
    std::vector<WordArc> arcs;
    float final_cost = kNever;
    uint32_t backoff = compact::kNoState;  // A state that was added earlier.
    float backoff_cost = 0;
  };

  // The lexicon and the output must outlive this object.
  CompactWriter(const Lexicon& lexicon, const CompactGraphOptions& options, Output& output);

  void ReserveStates(size_t count) { states_.reserve(count); }

  // States are numbered from 0 in this order.
  void AddState(const WordState& state);

  // Fills in all of the report but words_without_spelling.
  CompactGraphReport Finish(uint32_t start, float new_word_cost);

 private:
  // One spelling of one arc.
  struct Candidate {
    uint32_t rank;  // In the dictionary order of units.
    uint32_t first_cell;
    float cost;
    uint32_t target;
  };

  float SeparatorCost(int32_t last_unit) const {
    return compact::SeparatorCost(trailer_.separator, trailer_.separator_unit, last_unit);
  }
  void LayOutSpellings();
  void AddBranches(std::span<const Candidate> candidates, uint32_t depth);
  compact::Arc Subtree(int32_t unit, std::span<const Candidate> candidates, uint32_t depth);
  uint32_t WriteNode(size_t begin);
  void FlushBlock();

  const Lexicon& lexicon_;
  Output& output_;
  compact::Trailer trailer_{};
  std::vector<int32_t> cells_;
  std::vector<compact::Spelling> spellings_;
  std::vector<uint32_t> ranks_;  // For each spelling.
  std::vector<compact::Word> words_;
  std::vector<compact::State> states_;
  std::vector<uint64_t> block_sums_;

  std::vector<Candidate> candidates_;
  std::vector<compact::Arc> stack_;  // The arcs of the unfinished nodes.
  std::vector<compact::Arc> block_;  // Those not yet written.
  size_t arc_count_ = 0;
};

}  // namespace hearken
