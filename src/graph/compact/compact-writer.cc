#include "graph/compact/compact-writer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/fst-header.h"
#include "text/words.h"

namespace hearken {

using compact::Arc;

CompactWriter::CompactWriter(const Lexicon& lexicon, const CompactGraphOptions& options,
                             Output& output)
    : lexicon_(lexicon), output_(output) {
  if (!options.separator.empty()) {
    const std::optional<int32_t> unit = lexicon.units.Find(options.separator);
    if (!unit) {
      throw Error("the word separator '{}' is not one of the units; name one that is, or none",
                  Printable(options.separator));
    }
    trailer_.separator_unit = *unit;
    trailer_.separator =
        options.separator_required ? compact::Separator::kRequired : compact::Separator::kOptional;
  }
  LayOutSpellings();
  output_.Write(compact::kMagic);
  output_.Write(&compact::kVersion, sizeof compact::kVersion);
}

void CompactWriter::LayOutSpellings() {
  const Pronunciations& entries = lexicon_.entries;
  if (entries.units.values().size() + entries.size() > compact::kMostCells ||
      lexicon_.units.size() >= static_cast<int32_t>(compact::kMostCells)) {
    throw Error("the lexicon is too large for a graph; keep only the words that are needed");
  }
  std::vector<uint32_t> entry_ranks(entries.size());
  for (uint32_t rank = 0; const int32_t entry : entries.SortedByUnits())
    entry_ranks[entry] = rank++;
  std::vector<int32_t> by_word(entries.size());
  std::iota(by_word.begin(), by_word.end(), 0);
  std::ranges::stable_sort(by_word, {}, [&](int32_t entry) { return entries.words[entry]; });

  words_.resize(static_cast<size_t>(lexicon_.words.id_limit()) + 1);
  for (const int32_t entry : by_word) {
    const std::span<const int32_t> units = entries.units[entry];
    HEARKEN_CHECK(!units.empty() && entries.words[entry] > 0);
    spellings_.push_back({static_cast<uint32_t>(cells_.size()), static_cast<uint32_t>(units.size()),
                          entries.costs[entry] + SeparatorCost(units.back())});
    ranks_.push_back(entry_ranks[entry]);
    cells_.insert(cells_.end(), units.begin(), units.end());
    cells_.push_back(-entries.words[entry]);
    ++words_[entries.words[entry] + 1].first_spelling;
  }
  for (size_t word = 1; word < words_.size(); ++word) {
    words_[word].first_spelling += words_[word - 1].first_spelling;
  }
}

void CompactWriter::AddState(const WordState& state) {
  candidates_.clear();
  for (const WordArc& arc : state.arcs) {
    compact::Word& word = words_[arc.word];
    for (uint32_t i = word.first_spelling; i < words_[arc.word + 1].first_spelling; ++i) {
      candidates_.push_back(
          {ranks_[i], spellings_[i].first_cell, arc.cost + spellings_[i].cost, arc.target});
      word.has_arcs = 1;
    }
  }
  std::ranges::sort(candidates_, {}, [](const Candidate& candidate) {
    return uint64_t{candidate.rank} << 32 | candidate.target;
  });
  AddBranches(candidates_, 0);

  // Each word pays for the choice that follows it, and the end for the one before them all.
  compact::State stored{.first_arc = 0,
                        .arc_count = static_cast<uint32_t>(stack_.size()),
                        .backoff = state.backoff,
                        .backoff_cost = state.backoff_cost,
                        .least_cost = kNever,
                        .final_cost = state.final_cost + SeparatorCost(0)};
  for (const Arc& arc : stack_) stored.least_cost = std::min(stored.least_cost, arc.cost);
  stored.first_arc = WriteNode(0);
  if (state.backoff != compact::kNoState) {
    HEARKEN_CHECK(state.backoff < states_.size());
    const compact::State& lower = states_[state.backoff];
    stored.least_cost = std::min(stored.least_cost, state.backoff_cost + lower.least_cost);
    stored.final_cost = std::min(stored.final_cost, state.backoff_cost + lower.final_cost);
  }
  states_.push_back(stored);
}

// Pushes the arcs of the node whose candidates share their first `depth` units and have more.
void CompactWriter::AddBranches(std::span<const Candidate> candidates, uint32_t depth) {
  while (!candidates.empty()) {
    const Candidate& first = candidates.front();
    const uint32_t cell = first.first_cell + depth;
    const int32_t unit = cells_[cell];
    size_t count = 1;
    // A word that ends here sorts before those that it begins, and gets an arc of its own.
    if (cells_[cell + 1] > 0) {
      while (count < candidates.size() && cells_[candidates[count].first_cell + depth] == unit) {
        ++count;
      }
    }
    const Arc arc = count == 1 ? Arc{unit, first.cost, first.target, Arc::kLeaf + cell}
                               : Subtree(unit, candidates.first(count), depth + 1);
    stack_.push_back(arc);
    candidates = candidates.subspan(count);
  }
}

Arc CompactWriter::Subtree(int32_t unit, std::span<const Candidate> candidates, uint32_t depth) {
  const size_t begin = stack_.size();
  AddBranches(candidates, depth);
  const std::span<Arc> arcs = std::span(stack_).subspan(begin);
  float cost = std::ranges::min(arcs, {}, &Arc::cost).cost;
  if (arcs.size() > 1) {
    float sum = 0;
    for (const Arc& arc : arcs) sum += std::exp(cost - arc.cost);
    cost -= std::log(sum);
  }
  for (Arc& arc : arcs) arc.cost -= cost;
  const auto count = static_cast<uint32_t>(arcs.size());
  return {unit, cost, WriteNode(begin), count};
}

// Pops the arcs from `begin` on, and returns the number of the first in the file.
uint32_t CompactWriter::WriteNode(size_t begin) {
  const size_t first = arc_count_;
  arc_count_ += stack_.size() - begin;
  if (arc_count_ >= UINT32_MAX) {
    throw Error("the graph would have over {} arcs; prune the language model, or lower its order",
                UINT32_MAX);
  }
  for (const Arc& arc : std::span(stack_).subspan(begin)) {
    block_.push_back(arc);
    if (block_.size() == compact::kBlockSize) FlushBlock();
  }
  stack_.resize(begin);
  return static_cast<uint32_t>(first);
}

void CompactWriter::FlushBlock() {
  if (block_.empty()) return;
  const std::string_view bytes = compact::BytesOf<Arc>(block_);
  block_sums_.push_back(compact::Checksum(bytes));
  output_.Write(bytes);
  block_.clear();
}

CompactGraphReport CompactWriter::Finish(uint32_t start, float new_word_cost) {
  CompactGraphReport report;
  std::string names;
  std::vector<uint32_t> unit_name_ends{0};
  for (int32_t unit = 1; unit <= lexicon_.units.size(); ++unit) {
    names += lexicon_.units.Symbol(unit);
    unit_name_ends.push_back(static_cast<uint32_t>(names.size()));
  }
  for (int32_t word = 0; word < std::ssize(words_); ++word) {
    words_[word].name_begin = static_cast<uint32_t>(names.size());
    const std::string* name = lexicon_.words.FindSymbol(word);
    if (name == nullptr) continue;
    names += *name;
    report.word_count += words_[word].has_arcs;
    // A lang directory lists the separator as a word, only so that scripts can look its unit up.
    const bool is_separator = lexicon_.units.Find(*name) == trailer_.separator_unit;
    if (words_[word].has_arcs == 0 && !IsReservedWord(*name) && !is_separator) {
      report.words_without_cost.push_back(*name);
    }
  }
  HEARKEN_CHECK(names.size() <= UINT32_MAX);

  FlushBlock();
  trailer_.counts[compact::kArcs] = arc_count_;
  for (size_t block = 0; block < compact::BlockCount(states_.size()); ++block) {
    block_sums_.push_back(
        compact::Checksum(compact::BytesOf(compact::Block<compact::State>(states_, block))));
  }
  std::string summed;  // All that the trailer's checksum covers.
  Output summed_output = Output::ToBytes(summed);
  const auto write = [&](compact::Section section, const auto& values) {
    Output& output = section < compact::kCells ? output_ : summed_output;
    trailer_.counts[section] = values.size();
    const std::string_view bytes = compact::BytesOf(std::span(values));
    output.Write(bytes);
    output.Write(std::string(compact::Padded(bytes.size()) - bytes.size(), '\0'));
  };
  write(compact::kStates, states_);
  write(compact::kBlockSums, block_sums_);
  write(compact::kCells, cells_);
  write(compact::kSpellings, spellings_);
  write(compact::kWords, words_);
  write(compact::kWordsByName, IdsInByteOrder(lexicon_.words));
  write(compact::kUnitNameEnds, unit_name_ends);
  write(compact::kNames, names);
  trailer_.start = start;
  trailer_.new_word_cost = new_word_cost;
  summed_output.Write(&trailer_, offsetof(compact::Trailer, checksum));
  summed_output.Close();
  AppendRaw(compact::Checksum(summed), summed);
  output_.Write(summed);

  report.state_count = std::ssize(states_);
  report.arc_count = static_cast<int64_t>(arc_count_);
  report.bytes = output_.offset();
  return report;
}

}  // namespace hearken
