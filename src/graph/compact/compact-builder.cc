#include "graph/compact/compact-builder.h"

#include <algorithm>
#include <map>

#include "base/counted.h"
#include "base/error.h"
#include "base/host-memory.h"
#include "base/log.h"
#include "base/strings.h"
#include "graph/compact/compact-writer.h"
#include "graph/compact/ngram-table.h"

namespace hearken {
namespace {

constexpr float kNever = CompactWriter::kNever;

std::string NameWords(const std::vector<std::string>& words) {
  return NameSome({words.begin(), words.end()});
}

// Markers such as <unk> survive even when the letter case is wrong.
void RequireSpeech(const Lexicon& lexicon, const CompactGraphReport& report) {
  int64_t markers = 0;
  for (int32_t word = 1; word < lexicon.words.id_limit(); ++word) {
    const std::string* name = lexicon.words.FindSymbol(word);
    markers += name != nullptr && IsMarker(*name) ? 1 : 0;
  }
  markers -= std::ranges::count_if(report.words_without_cost, IsMarker);
  if (report.word_count <= markers && !report.words_without_spelling.empty()) {
    throw Error(
        "the graph is empty: the lexicon lacks the words ({}); "
        "check that both use the same letter case",
        NameWords(report.words_without_spelling));
  }
  if (report.word_count == 0) {
    throw Error("the graph is empty: no sentence of the lexicon's words is allowed");
  }
}

void RequireMemory(const ArpaReader& reader, size_t max_memory) {
  const std::span<const int64_t> counts = reader.counts();
  const size_t limit = max_memory != 0 ? max_memory : AvailableMemory();
  const auto estimate = [&](size_t order) {
    return static_cast<size_t>(std::min(NgramTable::EstimateBytes(counts.first(order)), 0x1p62));
  };
  const size_t needed = estimate(counts.size());
  if (needed <= limit) {
    return LogInfo("{}: compiling needs about {} of memory", reader.name(), FormatBytes(needed));
  }
  size_t order = counts.size() - 1;
  while (order > 0 && estimate(order) > limit) --order;
  throw Error("{}: compiling needs about {} of memory but may use only {}; prune the model{}",
              reader.name(), FormatBytes(needed), FormatBytes(limit),
              order == 0 ? ""
                         : fmt::format(", or compile it with --max-order={} ({}) and rescore the "
                                       "lattices with all of it",
                                       order, FormatBytes(estimate(order))));
}

// The grammar's paths that the lexicon can spell, with its ids as outputs.
Transducer Relabel(const WordGrammar& grammar, const Lexicon& lexicon, const Respell& respell,
                   std::vector<std::string>& dropped) {
  constexpr int32_t kDropped = -1;
  std::map<int32_t, int32_t> labels{{0, 0}};
  for (const int32_t word : grammar.acceptor.Labels(&Transducer::Arc::output)) {
    const std::string& name = grammar.words.Symbol(word);
    const std::string form = respell ? respell(name) : name;
    labels[word] = IsReservedWord(form) ? kDropped : lexicon.words.Find(form).value_or(kDropped);
    if (labels[word] == kDropped) dropped.push_back(form);
  }
  Transducer result;
  result.SetStart(grammar.acceptor.start());
  std::vector<Transducer::Arc> arcs;
  for (int32_t state = 0; state < grammar.acceptor.num_states(); ++state) {
    arcs.clear();
    for (const Transducer::Arc& arc : grammar.acceptor.arcs(state)) {
      const int32_t label = labels[arc.output];
      if (label == kDropped || arc.cost == kNever) continue;
      arcs.push_back({label, label, arc.cost, arc.next});
    }
    result.AddState(arcs, grammar.acceptor.final_cost(state));
  }
  return Connect(result);
}

// A state's one epsilon arc becomes its back-off. With several, or on a cycle, the state takes on
// the words of all that they lead to.
class GrammarConverter {
 public:
  explicit GrammarConverter(const Transducer& fst)
      : fst_(fst), backoffs_(fst.num_states()), numbers_(fst.num_states(), compact::kNoState) {
    const auto is_epsilon = [](const Transducer::Arc& arc) { return arc.output == 0; };
    for (int32_t state = 0; state < fst.num_states(); ++state) {
      const std::span<const Transducer::Arc> arcs = fst.arcs(state);
      if (std::ranges::count_if(arcs, is_epsilon) != 1) continue;
      backoffs_[state] = &*std::ranges::find_if(arcs, is_epsilon);
    }
    NumberStates();
  }

  uint32_t start() const { return numbers_[fst_.start()]; }

  void WriteStates(CompactWriter& writer) const {
    for (const int32_t source : order_) {
      CompactWriter::WordState state;
      std::map<int32_t, float> reached{{source, 0}};
      if (const Transducer::Arc* backoff = backoffs_[source]) {
        state.backoff = numbers_[backoff->next];
        state.backoff_cost = backoff->cost;
      } else {
        FollowEpsilons(reached);
      }
      for (const auto& [via, cost] : reached) {
        state.final_cost = std::min(state.final_cost, cost + fst_.final_cost(via));
        for (const Transducer::Arc& arc : fst_.arcs(via)) {
          if (arc.output == 0) continue;
          state.arcs.push_back({arc.output, cost + arc.cost, numbers_[arc.next]});
        }
      }
      writer.AddState(state);
    }
  }

 private:
  // Each state comes after its back-off.
  void NumberStates() {
    std::vector<bool> seen(fst_.num_states());
    std::vector<int32_t> chain;
    for (int32_t first = 0; first < fst_.num_states(); ++first) {
      for (int32_t state = first; !seen[state]; state = backoffs_[state]->next) {
        seen[state] = true;
        chain.push_back(state);
        if (backoffs_[state] == nullptr) break;
      }
      for (; !chain.empty(); chain.pop_back()) {
        const Transducer::Arc*& backoff = backoffs_[chain.back()];
        if (backoff != nullptr && numbers_[backoff->next] == compact::kNoState) backoff = nullptr;
        numbers_[chain.back()] = static_cast<uint32_t>(order_.size());
        order_.push_back(chain.back());
      }
    }
  }

  // Bellman and Ford's relaxation. Without a negative cycle, no round needs more arcs than there
  // are states.
  void FollowEpsilons(std::map<int32_t, float>& reached) const {
    std::map<int32_t, float> improved = reached;
    for (size_t round = 0; !improved.empty(); ++round) {
      if (round > reached.size()) {
        throw Error(
            "the grammar has a cycle with no words that costs less than nothing; remove it");
      }
      for (const auto& [state, cost] : std::exchange(improved, {})) {
        for (const Transducer::Arc& arc : fst_.arcs(state)) {
          if (arc.output != 0) continue;
          float& best = reached.try_emplace(arc.next, kNever).first->second;
          if (cost + arc.cost < best) improved[arc.next] = best = cost + arc.cost;
        }
      }
    }
  }

  const Transducer& fst_;
  std::vector<const Transducer::Arc*> backoffs_;
  std::vector<uint32_t> numbers_;
  std::vector<int32_t> order_;
};

}  // namespace

void CompactGraphReport::Log(std::string_view graph_name) const {
  if (!words_without_spelling.empty()) {
    LogWarning("words left out because the lexicon lacks them: {} ({})",
               words_without_spelling.size(), NameWords(words_without_spelling));
  }
  if (!words_without_cost.empty()) {
    LogInfo("words of the lexicon that no sentence holds: {} ({})", words_without_cost.size(),
            NameWords(words_without_cost));
  }
  LogInfo("{} has {}, {} and {} in {:.2f} MB", graph_name, Counted(word_count, "word"),
          Counted(state_count, "state"), Counted(arc_count, "arc"),
          static_cast<double>(bytes) / 1e6);
}

std::vector<std::string> ReadArpaVocabulary(LineReader& arpa) {
  ArpaReader reader(arpa);
  std::vector<std::string> words;
  while (reader.Next() && reader.words().size() == 1) {
    const std::string_view word = reader.words()[0];
    if (word != kSentenceStart && word != kSentenceEnd) words.emplace_back(word);
  }
  return words;
}

CompactGraphReport WriteCompactGraph(const Lexicon& lexicon, LineReader& arpa,
                                     const CompactGraphOptions& options, Output& output) {
  if (options.max_order < 0) throw UsageError("--max-order cannot be negative");
  CompactWriter writer(lexicon, options, output);
  ArpaReader reader(
      arpa, {.max_order = options.max_order > 0 ? options.max_order : NgramModel::kMaxOrder});
  RequireMemory(reader, options.max_memory);
  const NgramTable table(reader, lexicon.words, options.respell);
  table.WriteStates(writer);
  CompactGraphReport report = writer.Finish(NgramTable::kStartContext, table.RareWordCost());
  report.words_without_spelling = table.dropped_words();
  WithContext(arpa.name(), [&] { RequireSpeech(lexicon, report); });
  return report;
}

CompactGraphReport WriteCompactGraph(const Lexicon& lexicon, const WordGrammar& grammar,
                                     const CompactGraphOptions& options, Output& output) {
  std::vector<std::string> dropped;
  const Transducer fst = Relabel(grammar, lexicon, options.respell, dropped);
  CompactGraphReport report;
  if (fst.num_states() > 0) {
    CompactWriter writer(lexicon, options, output);
    const GrammarConverter converter(fst);
    converter.WriteStates(writer);
    report = writer.Finish(converter.start(), kNever);
  }
  report.words_without_spelling = std::move(dropped);
  RequireSpeech(lexicon, report);
  return report;
}

}  // namespace hearken
