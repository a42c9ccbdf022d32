#include "graph/compact/compact-graph.h"

#include <cmath>
#include <cstring>

#include "base/error.h"

namespace hearken {
namespace {

using compact::Arc;

Error Damaged() { return Error("the graph is damaged or cut short; copy or build it again"); }

void RequireIntact(bool condition) {
  if (!condition) throw Damaged();
}

bool IsCostOrNever(float cost) { return cost > -std::numeric_limits<float>::infinity(); }

}  // namespace

CompactGraph::CompactGraph(FileImage image) : image_(std::move(image)) {
  WithContext(image_.name(), [&] { Load(); });
}

void CompactGraph::Load() {
  std::string_view rest = image_.bytes();
  if (!rest.starts_with(compact::kMagic)) {
    throw Error("this is not a compact graph; build one with hearken graph or make-compact-graph");
  }
  RequireIntact(rest.size() >= compact::kAlignment + sizeof trailer_);
  uint32_t version = 0;
  std::memcpy(&version, rest.data() + compact::kMagic.size(), sizeof version);
  if (version != compact::kVersion) {
    throw Error("the graph has format version {} but this program reads {}; build it again",
                version, compact::kVersion);
  }
  const char* const summed_end = rest.data() + rest.size() - sizeof trailer_.checksum;
  rest = rest.substr(compact::kAlignment, rest.size() - compact::kAlignment - sizeof trailer_);
  image_.Load({rest.data() + rest.size(), sizeof trailer_});
  std::memcpy(&trailer_, rest.data() + rest.size(), sizeof trailer_);

  const auto take = [&]<typename T>(compact::Section section, std::span<const T>& values) {
    const uint64_t count = trailer_.counts[section];
    RequireIntact(count < UINT32_MAX && compact::Padded(count * sizeof(T)) <= rest.size());
    values = {reinterpret_cast<const T*>(rest.data()), count};
    rest.remove_prefix(compact::Padded(values.size_bytes()));
  };
  take(compact::kArcs, arcs_);
  take(compact::kStates, states_);
  image_.Load(rest);
  take(compact::kBlockSums, block_sums_);
  const std::string_view summed(rest.data(), summed_end);
  take(compact::kCells, cells_);
  take(compact::kSpellings, spellings_);
  take(compact::kWords, words_);
  take(compact::kWordsByName, words_by_name_);
  take(compact::kUnitNameEnds, unit_name_ends_);
  take(compact::kNames, names_);
  RequireIntact(rest.empty() && compact::Checksum(summed) == trailer_.checksum);

  arc_blocks_ = compact::BlockCount(arcs_.size());
  RequireIntact(block_sums_.size() == arc_blocks_ + compact::BlockCount(states_.size()) &&
                trailer_.start < states_.size() && IsCostOrNever(trailer_.new_word_cost));
  checked_ = std::vector<std::atomic<bool>>(block_sums_.size());
  CheckLexicon();
}

// The checksums catch damage. The other checks keep a file from any other writer within bounds.
void CompactGraph::CheckLexicon() const {
  RequireIntact(!words_.empty() && words_.size() < INT32_MAX && !unit_name_ends_.empty() &&
                unit_name_ends_.size() <= compact::kMostCells && !cells_.empty() &&
                cells_.size() <= compact::kMostCells && cells_.back() < 0);
  RequireIntact(separator() <= compact::Separator::kRequired && separator_unit() >= 0 &&
                separator_unit() <= unit_count() &&
                (separator_unit() == 0) == (separator() == compact::Separator::kNone));
  RequireIntact(std::ranges::is_sorted(unit_name_ends_) && unit_name_ends_.back() <= names_.size());
  RequireIntact(std::ranges::is_sorted(words_, {}, &compact::Word::name_begin) &&
                std::ranges::is_sorted(words_, {}, &compact::Word::first_spelling) &&
                words_.back().name_begin <= names_.size() &&
                words_.back().first_spelling <= spellings_.size());
  for (const int32_t word : words_by_name_) RequireIntact(word >= 0 && word < word_limit());
  for (const int32_t cell : cells_) {
    RequireIntact(cell != 0 && cell > -word_limit() && cell <= unit_count());
  }
  for (const compact::Spelling& spelling : spellings_) {
    RequireIntact(spelling.length > 0 && std::isfinite(spelling.cost) &&
                  size_t{spelling.first_cell} + spelling.length < cells_.size() &&
                  std::ranges::min(Units(spelling)) > 0);
  }
}

void CompactGraph::CheckBlock(size_t block) const {
  const std::string_view bytes =
      block < arc_blocks_ ? compact::BytesOf(compact::Block(arcs_, block))
                          : compact::BytesOf(compact::Block(states_, block - arc_blocks_));
  image_.Load(bytes);
  // The time goes in waiting for memory, so all of it is asked for at once.
  constexpr size_t kCacheLine = 64;
  __builtin_prefetch(&block_sums_[block]);
  for (size_t at = 0; at < bytes.size(); at += kCacheLine) __builtin_prefetch(&bytes[at]);
  __builtin_prefetch(&bytes.back());

  bool intact = compact::Checksum(bytes) == block_sums_[block];
  if (block < arc_blocks_) {
    // No branches, since leaves and other arcs come in no order.
    for (size_t number = block * compact::kBlockSize;
         const Arc& arc : compact::Block(arcs_, block)) {
      const bool good_leaf = (arc.target < states_.size()) & (arc.cell() < cells_.size() - 1);
      const bool good_branch = size_t{arc.target} + arc.extent <= number++;
      intact &= (arc.unit > 0) & (arc.unit <= unit_count()) & std::isfinite(arc.cost) &
                ((arc.is_leaf() & good_leaf) | (!arc.is_leaf() & good_branch));
    }
  } else {
    for (const compact::State& state : compact::Block(states_, block - arc_blocks_)) {
      intact &= size_t{state.first_arc} + state.arc_count <= arcs_.size() &&
                (state.backoff < &state - states_.data() || state.backoff == compact::kNoState) &&
                std::isfinite(state.backoff_cost) && IsCostOrNever(state.final_cost);
    }
  }
  if (!intact) throw Error("{}: {}", name(), Damaged().what());
  checked_[block].store(true, std::memory_order_release);
}

std::string_view CompactGraph::Unit(int32_t unit) const {
  HEARKEN_CHECK(unit > 0 && unit <= unit_count());
  return {names_.data() + unit_name_ends_[unit - 1], names_.data() + unit_name_ends_[unit]};
}

std::string_view CompactGraph::Word(int32_t word) const {
  HEARKEN_CHECK(word >= 0 && word < word_limit());
  return {names_.data() + words_[word].name_begin, names_.data() + words_[word + 1].name_begin};
}

std::optional<int32_t> CompactGraph::FindWord(std::string_view word) const {
  const auto found =
      std::ranges::lower_bound(words_by_name_, word, {}, [&](int32_t id) { return Word(id); });
  if (found == words_by_name_.end() || Word(*found) != word || Spellings(*found).empty()) return {};
  return *found;
}

void CompactGraph::FindWordArcs(uint32_t state, const compact::Spelling& spelling,
                                std::vector<WordArc>& found) const {
  for (float backoff_cost = 0; state != compact::kNoState;) {
    const compact::State& level = State(state);
    std::span<const Arc> node = Arcs(level.first_arc, level.arc_count);
    float cost = backoff_cost;
    for (uint32_t depth = 0; depth < spelling.length && !node.empty(); ++depth) {
      const uint32_t cell = spelling.first_cell + depth;
      const Arc* branch = nullptr;
      const auto first = std::ranges::lower_bound(node, cells_[cell], {}, &Arc::unit);
      for (const Arc& arc : node.subspan(first - node.begin())) {
        if (arc.unit != cells_[cell]) break;
        if (!arc.is_leaf()) {
          branch = &arc;
        } else if (arc.cell() == cell) {
          found.push_back({cost + arc.cost, arc.target});
        }
      }
      if (branch == nullptr) break;
      cost += branch->cost;
      node = Arcs(branch->target, branch->extent);
    }
    backoff_cost += level.backoff_cost;
    state = level.backoff;
  }
}

void CompactGraph::FindNewWordArcs(uint32_t state, std::vector<WordArc>& found) const {
  float cost = new_word_cost();
  for (; state != 0 && state != compact::kNoState; state = State(state).backoff) {
    cost += State(state).backoff_cost;
  }
  if (state == 0 && std::isfinite(cost)) found.push_back({cost, 0});
}

}  // namespace hearken
