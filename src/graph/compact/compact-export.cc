#include "graph/compact/compact-export.h"

#include <algorithm>

#include "base/error.h"
#include "base/state-index.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/token-fst.h"
#include "io/file-group.h"
#include "io/files.h"
#include "text/words.h"

namespace hearken {
namespace {

// LG, from unit tokens to words, with the states that can be reached.
class GraphExpander {
 public:
  explicit GraphExpander(const CompactGraph& graph) : graph_(graph) {}

  Transducer Unfold() {
    index_.Clear(0);
    fst_.SetStart(graph_.separator() == compact::Separator::kRequired
                      ? AfterUnit(graph_.start(), graph_.separator_unit())
                      : AfterUnit(graph_.start(), kNoUnit));
    for (int32_t state = 0; state < index_.size(); ++state) Expand(index_[state]);
    fst_.SortArcs(&Transducer::Arc::input);
    return Connect(fst_);
  }

 private:
  static constexpr int32_t kNoUnit = -1;

  // A key has a state or an arc of the graph in its upper half. The lower has one of these, or
  // kTail plus the cell of the last unit of a known word.
  enum Kind : uint32_t { kRoot, kAfterWord, kAfterSeparator, kBranch, kTail };

  int32_t Number(uint32_t place, uint32_t kind) {
    return index_.Insert(uint64_t{place} << 32 | kind);
  }

  // Between words. Only a required separator may repeat.
  int32_t AfterUnit(uint32_t state, int32_t unit) {
    if (graph_.separator() == compact::Separator::kNone) return Number(state, kRoot);
    if (unit != graph_.separator_unit()) return Number(state, kAfterWord);
    return Number(state,
                  graph_.separator() == compact::Separator::kRequired ? kAfterSeparator : kRoot);
  }

  void AddCell(int32_t unit, uint32_t cell, float cost, uint32_t after) {
    const int32_t word = std::max(-graph_.cells()[cell + 1], 0);
    arcs_.push_back({UnitToken(unit), word, cost,
                     word != 0 ? AfterUnit(after, unit) : Number(after, kTail + cell)});
  }

  void AddNode(uint32_t first, uint32_t count) {
    for (const compact::Arc& arc : graph_.Arcs(first, count)) {
      if (arc.is_leaf()) {
        AddCell(arc.unit, arc.cell(), arc.cost, arc.target);
      } else {
        arcs_.push_back({UnitToken(arc.unit), 0, arc.cost, Number(first, kBranch)});
      }
      ++first;
    }
  }

  void Expand(uint64_t key) {
    const auto place = static_cast<uint32_t>(key >> 32);
    const auto kind = static_cast<uint32_t>(key);
    arcs_.clear();
    if (kind >= kTail) {
      const uint32_t cell = kind - kTail + 1;
      AddCell(graph_.cells()[cell], cell, 0, place);
    } else if (kind == kBranch) {
      AddNode(graph_.unchecked_arcs()[place].target, graph_.unchecked_arcs()[place].extent);
    } else if (kind == kRoot) {
      const compact::State& state = graph_.State(place);
      AddNode(state.first_arc, state.arc_count);
      if (state.backoff != compact::kNoState) {
        arcs_.push_back({0, 0, state.backoff_cost, Number(state.backoff, kRoot)});
      }
    } else {
      const int32_t separator = graph_.separator_unit();
      arcs_.push_back({UnitToken(separator), 0, 0, AfterUnit(place, separator)});
      if (kind == kAfterSeparator || graph_.separator() == compact::Separator::kOptional) {
        arcs_.push_back({0, 0, 0, Number(place, kRoot)});
      }
    }
    fst_.AddState(arcs_, kind < kBranch ? graph_.State(place).final_cost : Transducer::kNever);
  }

  const CompactGraph& graph_;
  StateIndex<uint64_t> index_;
  std::vector<Transducer::Arc> arcs_;
  Transducer fst_;
};

}  // namespace

Transducer ExpandToTlg(const CompactGraph& graph) {
  return ApplyCtcRules(GraphExpander(graph).Unfold());
}

void ExportTlg(const CompactGraph& graph, const std::string& directory) {
  const Transducer tlg = ExpandToTlg(graph);
  std::string words;
  for (int32_t word = 0; word < graph.word_limit(); ++word) {
    if (!graph.Word(word).empty()) words += fmt::format("{} {}\n", graph.Word(word), word);
  }
  std::string tokens = fmt::format("{} 0\n{} {}\n", kEpsilonSymbol, kBlankSymbol, kBlankToken);
  for (int32_t unit = 1; unit <= graph.unit_count(); ++unit) {
    tokens += fmt::format("{} {}\n", graph.Unit(unit), UnitToken(unit));
  }
  MakeDirectories(directory);
  Output output = Output::ToPath(directory + "/TLG.fst");
  WriteVectorFst(tlg, output);
  FileGroup group;
  WriteFile(directory + "/words.txt", words);
  WriteFile(directory + "/tokens.txt", tokens);
  output.Close();
  group.Commit(output.name());
}

}  // namespace hearken
