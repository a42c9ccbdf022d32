#include "graph/fst/decoding-graph.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "graph/fst/determinize-star.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/lexicon-grammar.h"
#include "graph/fst/openfst-algorithms.h"
#include "graph/fst/token-fst.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"
#include "text/transcripts.h"

namespace hearken {
namespace {

GrammarLabels ChooseLabels(const Lang& lang, const NgramModel& model) {
  GrammarLabels labels{std::vector(model.words().size(), GrammarLabels::kDropped),
                       lang.backoff_word};
  for (const int32_t label : lang.lexicon_words) {
    if (const auto word = model.words().Find(lang.words.Symbol(label))) labels.words[*word] = label;
  }
  labels.words[NgramModel::kStartWord] = 0;
  labels.words[NgramModel::kEndWord] = 0;
  return labels;
}

// The space is listed as a word only so that scripts can look its unit up.
std::vector<int32_t> WordsOtherThanSpace(const Lang& lang) {
  std::vector<int32_t> words = lang.lexicon_words;
  if (!lang.lexicon) return words;
  const Pronunciations& entries = lang.lexicon->entries;
  for (int entry = 0; entry < entries.size(); ++entry) {
    const std::span<const int32_t> units = entries.units[entry];
    if (units.size() == 1 && units[0] == lang.lexicon->space_token)
      std::erase(words, entries.words[entry]);
  }
  return words;
}

// "3 of 200 (1.50%): a, b, c".
std::string Share(size_t part, size_t whole, const std::vector<std::string_view>& examples) {
  return fmt::format("{} of {} ({:.2f}%){}{}", part, whole, whole > 0 ? 100.0 * part / whole : 0,
                     examples.empty() ? "" : ": ", NameSome(examples));
}

}  // namespace

Transducer ComposeDecodingGraph(const Transducer& tokens, const Transducer& lexicon,
                                const Transducer& grammar) {
  // Fine enough to leave costs as they are, yet states that differ by rounding errors merge.
  constexpr float kCostStep = 1.0F / (1 << 14);
  Transducer graph = WithContext("L.fst composed with the grammar", [&] {
    return DeterminizeStar(Compose(lexicon, grammar), {.use_log = true, .delta = kCostStep});
  });
  graph = Compose(tokens, MinimizeEncoded(std::move(graph), kCostStep));
  graph.SortArcs(&Transducer::Arc::input);
  return graph;
}

DecodingGraph MakeDecodingGraph(const Lang& lang, const NgramModel& model) {
  const GrammarLabels labels = ChooseLabels(lang, model);
  const std::vector<std::string_view> dropped = DroppedWords(model, labels);
  if (DropsAllSpeech(model, labels)) {
    throw Error(
        "the graph is empty: the lexicon lacks the language model's words ({}); "
        "check that both use the same letter case",
        NameSome(dropped));
  }
  DecodingGraph graph;
  graph.words_without_pronunciation.assign(dropped.begin(), dropped.end());
  graph.grammar = MakeGrammarFst(model, labels);
  graph.grammar.SortArcs(&Transducer::Arc::input);
  std::vector<int32_t> words = graph.grammar.Labels(&Transducer::Arc::output);
  if (words.empty()) {
    throw Error(
        "the graph is empty: the language model allows no sentence of the lexicon's "
        "words; check that they and {} have probabilities",
        kSentenceEnd);
  }
  if (lang.transducers) {
    graph.tlg =
        ComposeDecodingGraph(lang.transducers->tokens, lang.transducers->lexicon, graph.grammar);
    words = graph.tlg.Labels(&Transducer::Arc::output);
    if (words.empty()) {
      throw Error(
          "the graph is empty: T.fst and L.fst accept none of the model's sentences; check their "
          "start and final states");
    }
  } else {
    graph.tlg = ApplyCtcRules(ComposeLexiconAndGrammar(lang.lexicon.value(), graph.grammar));
  }
  for (const int32_t word : words) graph.vocabulary.Add(lang.words.Symbol(word), word);
  return graph;
}

void ReportVocabulary(const Lang& lang, const NgramModel& model, const DecodingGraph& graph) {
  const std::vector<std::string_view> dropped(graph.words_without_pronunciation.begin(),
                                              graph.words_without_pronunciation.end());
  LogMessage(dropped.empty() ? "" : "warning: ",
             "language model words missing from the lexicon: " +
                 Share(dropped.size(), model.words().size() - 2, dropped));

  const std::vector<int32_t> labels = WordsOtherThanSpace(lang);
  std::vector<std::string_view> unused;
  for (const int32_t label : labels) {
    if (!graph.vocabulary.FindSymbol(label)) unused.emplace_back(lang.words.Symbol(label));
  }
  LogInfo("lexicon words missing from the language model: {}",
          Share(unused.size(), labels.size(), unused));
}

void ReportCoverage(const DecodingGraph& graph, const std::string& text_name) {
  size_t total = 0;
  size_t missing = 0;
  std::map<std::string, int64_t> counts;
  for (const auto& [key, words] : OpenTranscripts(text_name)) {
    total += words.size();
    for (const std::string& word : words) {
      if (graph.vocabulary.Find(word)) continue;
      ++missing;
      ++counts[word];
    }
  }
  std::vector<std::string_view> commonest;
  commonest.reserve(counts.size());
  for (const auto& [word, count] : counts) commonest.emplace_back(word);
  std::ranges::stable_sort(commonest, {},
                           [&](std::string_view word) { return -counts.at(std::string(word)); });
  LogInfo("OOV rate, running words of {} missing from the graph: {}", text_name,
          Share(missing, total, commonest));
}

void WriteGraphDirectory(const Lang& lang, const DecodingGraph& graph,
                         const std::string& directory) {
  MakeDirectories(directory);
  Output grammar = Output::ToPath(directory + "/G.fst");
  WriteVectorFst(graph.grammar, grammar);
  Output tlg = Output::ToPath(directory + "/TLG.fst");
  WriteVectorFst(graph.tlg, tlg);
  const double megabytes = static_cast<double>(tlg.offset()) / 1e6;

  FileGroup group;
  lang.words.Write(AsFileName(directory + "/words.txt"));
  grammar.Close();
  tlg.Close();
  group.Commit(tlg.name());
  LogInfo("{}/TLG.fst has {}, {} states and {} arcs in {:.2f} MB", directory,
          Counted(graph.vocabulary.size(), "word"), graph.tlg.num_states(), graph.tlg.num_arcs(),
          megabytes);
}

}  // namespace hearken
