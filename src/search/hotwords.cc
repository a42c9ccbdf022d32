#include "search/hotwords.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/pair-map.h"
#include "base/strings.h"
#include "lexicon/lexicon.h"
#include "text/words.h"

namespace hearken {
namespace {

// How far a partial match may get ahead of a path whose words cost nothing. With more, a large
// boost would keep every hotword alive whatever was said.
constexpr float kLargestLead = 5;

}  // namespace

// Within a phrase, a path's cost is off by an advance: the likely cost of the word that it is in,
// less the share of the boost so far. An arc costs the change in that advance.
class Hotwords::Builder {
 public:
  Builder(Hotwords& hotwords, const Speller& spell)
      : hotwords_(hotwords), graph_(hotwords.graph_), spell_(spell) {}

  void Add(const HotPhrase& phrase) {
    if (!(phrase.boost >= 0 && phrase.boost < 1e6F)) {
      throw Error("a hotword's boost must be at least 0 and below a million, not {:g}",
                  phrase.boost);
    }
    int32_t last = 0;
    for (const std::string& word : phrase.words) last = Extend(last, FindWord(word));
    if (last == 0) return;
    nodes_[last].boost = std::max(nodes_[last].boost.value_or(0), phrase.boost);

    // Words share the boost by their costs, and evenly if they have none.
    const auto weight = [&](int32_t node) { return std::max(nodes_[node].estimate, 0.01F); };
    float total = 0;
    for (int32_t node = last; node != 0; node = nodes_[node].parent) total += weight(node);
    const float rate = std::min(phrase.boost, total + kLargestLead) / total;
    for (int32_t node = last; node != 0; node = nodes_[node].parent) {
      nodes_[node].credit = std::max(nodes_[node].credit, rate * total);
      total -= weight(node);
    }
  }

  void Finish() {
    std::vector<Arc>& arcs = hotwords_.arcs_;
    arcs.resize(1);
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      ends_.clear();
      for (const int32_t child : node->children) AddEnds(nodes_[child], node->credit);
      std::ranges::stable_sort(ends_, [](const End& a, const End& b) {
        return std::ranges::lexicographical_compare(a.units, b.units);
      });
      AddBranches(ends_, 0, -node->credit, node->way_on);
    }
    arcs[0] = nodes_[0].way_on;
    if (arcs.size() > compact::kMostCells) throw Error("there are too many hotwords");
  }

 private:
  // The first words of some phrases.
  struct Node {
    int32_t parent = 0;
    int32_t word = 0;
    float estimate = 0;  // Of the last word's cost, with no words before the phrase.
    uint32_t state = 0;  // Where that leads.
    float credit = 0;    // The part of the boost that has been advanced after the last word.
    std::optional<float> boost = {};  // If a phrase ends here.
    std::vector<int32_t> children = {};
    Arc way_on = {};
  };

  // One spelling of a word, which ends a phrase or leads on.
  struct End {
    std::span<const int32_t> units;
    Arc arc;  // For the last unit, with the whole advance as its cost.
    float first_advance;
    float surplus;  // What exceeds the word's cost is earned unit by unit.
  };

  int32_t FindWord(const std::string& name) {
    const std::optional<int32_t> known = graph_.FindWord(name);
    if (known && graph_.HasArcs(*known)) return *known;
    if (!std::isfinite(graph_.new_word_cost())) {
      throw Error("the hotword '{}' is not in the grammar of {}; add it there", Printable(name),
                  graph_.name());
    }
    if (known) return *known;
    const int32_t number = hotwords_.new_words_.Add(name);
    if (number == hotwords_.new_spellings_.size()) {
      if (IsReservedWord(name)) throw Error("{} cannot be a hotword; remove it", name);
      const std::vector<int32_t> units = spell_ ? spell_(name) : std::vector<int32_t>();
      const auto is_unit = [&](int32_t unit) { return unit > 0 && unit <= graph_.unit_count(); };
      if (units.empty() || std::ssize(units) > kMaxPronunciationLength ||
          !std::ranges::all_of(units, is_unit)) {
        throw Error("the hotword '{}' is not in the lexicon, and cannot be spelled with its units",
                    Printable(name));
      }
      hotwords_.new_spellings_.Append(units);
    }
    return graph_.word_limit() + number;
  }

  bool HasArcs(int32_t word) const { return word < graph_.word_limit() && graph_.HasArcs(word); }

  int32_t Extend(int32_t parent, int32_t word) {
    const int32_t child = children_.Insert(parent, word, static_cast<int32_t>(nodes_.size()));
    if (child < std::ssize(nodes_)) return child;
    std::vector<CompactGraph::WordArc> found;
    if (!HasArcs(word)) {
      graph_.FindNewWordArcs(nodes_[parent].state, found);
    } else if (std::isfinite(graph_.new_word_cost())) {
      graph_.FindWordArcs(nodes_[parent].state, graph_.Spellings(word)[0], found);
    }
    if (found.empty()) found.push_back({0, 0});
    const CompactGraph::WordArc best = std::ranges::min(found, {}, &CompactGraph::WordArc::cost);
    nodes_[parent].children.push_back(child);
    nodes_.push_back({parent, word, best.cost, best.target});
    return child;
  }

  void AddEnds(const Node& node, float earlier_credit) {
    const float at_once = std::min(node.credit - earlier_credit, node.estimate);
    const auto add = [&](std::span<const int32_t> units, const compact::Spelling* spelling,
                         float spelling_cost) {
      End end{units,
              {.unit = units.back(), .word = node.word, .spelling = spelling},
              node.estimate - earlier_credit - at_once,
              node.credit - earlier_credit - at_once};
      if (node.boost) {
        end.arc.cost = spelling_cost - *node.boost;
        ends_.push_back(end);
      }
      if (node.children.empty()) return;
      end.arc.cost = spelling_cost - node.credit;
      end.arc.first_arc = node.way_on.first_arc;
      end.arc.arc_count = node.way_on.arc_count;
      end.arc.least_cost = node.way_on.least_cost;
      ends_.push_back(end);
    };
    if (node.word >= graph_.word_limit()) {
      const std::span<const int32_t> units = hotwords_.NewSpelling(node.word);
      return add(units, nullptr,
                 compact::SeparatorCost(graph_.separator(), graph_.separator_unit(), units.back()));
    }
    const bool has_arcs = HasArcs(node.word);
    for (const compact::Spelling& spelling : graph_.Spellings(node.word)) {
      add(graph_.Units(spelling), has_arcs ? &spelling : nullptr, has_arcs ? 0 : spelling.cost);
    }
  }

  // Gives `parent` the arcs for these words, which share their first `depth` units and have more.
  void AddBranches(std::span<const End> ends, size_t depth, float advance, Arc& parent) {
    std::vector<Arc> arcs;
    for (size_t count = 0; !ends.empty(); ends = ends.subspan(std::exchange(count, 0))) {
      const int32_t unit = ends[0].units[depth];
      if (ends[0].units.size() == depth + 1) {
        arcs.push_back(ends[count++].arc);
      } else {
        Arc arc{.unit = unit, .cost = std::numeric_limits<float>::max()};
        for (; count < ends.size() && ends[count].units[depth] == unit; ++count) {
          const End& end = ends[count];
          const float progress = static_cast<float>(depth + 1) / end.units.size();
          arc.cost = std::min(arc.cost, end.first_advance - progress * end.surplus);
        }
        AddBranches(ends.first(count), depth + 1, arc.cost, arc);
        arcs.push_back(arc);
      }
      arcs.back().cost -= advance;
      parent.least_cost = std::min(parent.least_cost, arcs.back().cost);
    }
    parent.first_arc = static_cast<uint32_t>(hotwords_.arcs_.size());
    parent.arc_count = static_cast<uint32_t>(arcs.size());
    hotwords_.arcs_.insert(hotwords_.arcs_.end(), arcs.begin(), arcs.end());
  }

  Hotwords& hotwords_;
  const CompactGraph& graph_;
  const Speller& spell_;
  std::vector<Node> nodes_{Node{}};  // Each after its parent.
  PairMap children_;
  std::vector<End> ends_;
};

Hotwords::Hotwords(const CompactGraph& graph, std::span<const HotPhrase> phrases,
                   const Speller& spell)
    : graph_(graph) {
  Builder builder(*this, spell);
  for (const HotPhrase& phrase : phrases) builder.Add(phrase);
  builder.Finish();
}

std::string_view Hotwords::Word(int32_t word) const {
  if (word < graph_.word_limit()) return graph_.Word(word);
  return new_words_.Symbol(word - graph_.word_limit());
}

}  // namespace hearken
