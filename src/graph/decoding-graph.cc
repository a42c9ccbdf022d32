#include "graph/decoding-graph.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "graph/fst-file.h"
#include "graph/lexicon-grammar.h"
#include "graph/token-fst.h"
#include "io/files.h"
#include "text/transcripts.h"

namespace hearken {
namespace {

GrammarLabels ChooseLabels(const Lang& lang, const NgramModel& model) {
  GrammarLabels labels{std::vector(model.words().size(), GrammarLabels::kDropped),
                       lang.backoff_word};
  for (const int32_t label : lang.lexicon.entries.words) {
    if (const auto word = model.words().Find(lang.words.Symbol(label))) labels.words[*word] = label;
  }
  labels.words[NgramModel::kStartWord] = 0;
  labels.words[NgramModel::kEndWord] = 0;
  return labels;
}

SymbolTable OutputWords(const Transducer& fst, const SymbolTable& words) {
  SymbolTable found;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      if (arc.output != 0 && found.FindSymbol(arc.output) == nullptr) {
        found.Add(words.Symbol(arc.output), arc.output);
      }
    }
  }
  return found;
}

// "3 of 200 (1.50%): a, b, c".
std::string Share(size_t part, size_t whole, const std::vector<std::string_view>& examples) {
  return fmt::format("{} of {} ({:.2f}%){}{}", part, whole, whole > 0 ? 100.0 * part / whole : 0,
                     examples.empty() ? "" : ": ", NameSome(examples));
}

}  // namespace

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
  graph.vocabulary = OutputWords(graph.grammar, lang.words);
  if (graph.vocabulary.size() == 0) {
    throw Error(
        "the graph is empty: the language model allows no sentence of the lexicon's "
        "words; check that they and {} have probabilities",
        kSentenceEnd);
  }
  graph.tlg = ApplyCtcRules(ComposeLexiconAndGrammar(lang.lexicon, graph.grammar));
  return graph;
}

void ReportVocabulary(const Lang& lang, const NgramModel& model, const DecodingGraph& graph) {
  const std::vector<std::string_view> dropped(graph.words_without_pronunciation.begin(),
                                              graph.words_without_pronunciation.end());
  LogMessage(dropped.empty() ? "" : "warning: ",
             "language model words missing from the lexicon: " +
                 Share(dropped.size(), model.words().size() - 2, dropped));

  const Pronunciations& entries = lang.lexicon.entries;
  std::vector<int32_t> labels;
  for (int entry = 0; entry < entries.size(); ++entry) {
    // The space is listed as a word only so that scripts can look its unit up.
    const std::span<const int32_t> units = entries.units[entry];
    if (units.size() > 1 || units[0] != lang.lexicon.space_token) {
      labels.push_back(entries.words[entry]);
    }
  }
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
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
  grammar.Flush();
  Output tlg = Output::ToPath(directory + "/TLG.fst");
  WriteVectorFst(graph.tlg, tlg);
  tlg.Flush();
  const double megabytes = static_cast<double>(tlg.offset()) / 1e6;

  // A full disk has shown by now. An old graph must never be left beside the new words.
  RemoveFile(directory + "/TLG.fst");
  lang.words.Write(directory + "/words.txt");
  grammar.Close();
  tlg.Close();
  LogInfo("{}/TLG.fst has {} words, {} states and {} arcs in {:.2f} MB", directory,
          graph.vocabulary.size(), graph.tlg.num_states(), graph.tlg.num_arcs(), megabytes);
}

}  // namespace hearken
