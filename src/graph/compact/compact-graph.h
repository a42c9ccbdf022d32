#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/compact/compact-format.h"
#include "graph/file-image.h"

namespace hearken {

// A file that WriteCompactGraph made. Threads may share it. Each block of arcs or states is read
// and checked when it is first used, so opening takes no time, and any use may throw an
// Error that says that the file is damaged.
class CompactGraph {
 public:
  // `name` is an extended file name, as for Input.
  explicit CompactGraph(const std::string& name) : CompactGraph(FileImage(name)) {}
  explicit CompactGraph(FileImage image);

  const std::string& name() const { return image_.name(); }

  // Units run from 1 to unit_count(), and are columns of the scores; column 0 is the blank.
  int32_t unit_count() const { return static_cast<int32_t>(unit_name_ends_.size()) - 1; }
  std::string_view Unit(int32_t unit) const;
  compact::Separator separator() const { return trailer_.separator; }
  int32_t separator_unit() const { return trailer_.separator_unit; }  // 0 for none.

  // All the lexicon's words, with its ids: from 1 and below word_limit().
  int32_t word_limit() const { return static_cast<int32_t>(words_.size()) - 1; }
  std::string_view Word(int32_t word) const;
  std::optional<int32_t> FindWord(std::string_view word) const;

  // Whether the language model or grammar has the word too.
  bool HasArcs(int32_t word) const { return words_[word].has_arcs != 0; }

  std::span<const compact::Spelling> Spellings(int32_t word) const {
    return spellings_.subspan(words_[word].first_spelling,
                              words_[word + 1].first_spelling - words_[word].first_spelling);
  }
  std::span<const int32_t> Units(const compact::Spelling& spelling) const {
    return cells_.subspan(spelling.first_cell, spelling.length);
  }

  // The rest is for searches.
  uint32_t start() const { return trailer_.start; }
  uint32_t state_count() const { return static_cast<uint32_t>(states_.size()); }
  float new_word_cost() const { return trailer_.new_word_cost; }
  const int32_t* cells() const { return cells_.data(); }

  const compact::State& State(uint32_t state) const {
    Require(arc_blocks_ + state / compact::kBlockSize);
    return states_[state];
  }

  std::span<const compact::Arc> Arcs(uint32_t first, uint32_t count) const {
    // Mostly one turn, so that the branch is predicted.
    const size_t end = size_t{first} + count;
    for (size_t at = first; at < end; at += compact::kBlockSize) Require(at / compact::kBlockSize);
    Require((end - (count > 0 ? 1 : 0)) / compact::kBlockSize);
    return {arcs_.data() + first, count};
  }

  // For prefetching, and for what Arcs or State has returned before.
  const compact::Arc* unchecked_arcs() const { return arcs_.data(); }
  const compact::State* unchecked_states() const { return states_.data(); }

  // A way through one word. The cost includes backing off, and that of the spelling.
  struct WordArc {
    float cost;
    uint32_t target;
  };

  // Appends all those that leave `state` with this spelling.
  void FindWordArcs(uint32_t state, const compact::Spelling& spelling,
                    std::vector<WordArc>& found) const;

  // The same for a word that the language model lacks, without the cost of its spelling.
  void FindNewWordArcs(uint32_t state, std::vector<WordArc>& found) const;

 private:
  void Load();
  void CheckLexicon() const;
  void Require(size_t block) const {
    if (!checked_[block].load(std::memory_order_acquire)) [[unlikely]] {
      CheckBlock(block);
    }
  }
  void CheckBlock(size_t block) const;

  FileImage image_;
  compact::Trailer trailer_{};
  std::span<const compact::Arc> arcs_;
  std::span<const compact::State> states_;
  std::span<const uint64_t> block_sums_;
  std::span<const int32_t> cells_;
  std::span<const compact::Spelling> spellings_;
  std::span<const compact::Word> words_;
  std::span<const int32_t> words_by_name_;
  std::span<const uint32_t> unit_name_ends_;
  std::span<const char> names_;
  size_t arc_blocks_ = 0;
  mutable std::vector<std::atomic<bool>> checked_;  // For each of block_sums_.
};

}  // namespace hearken
