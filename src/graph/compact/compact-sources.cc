#include "graph/compact/compact-sources.h"

#include "base/error.h"
#include "base/host-memory.h"
#include "base/strings.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/lexicon-fst.h"
#include "graph/fst/token-fst.h"
#include "io/file-name.h"
#include "io/files.h"
#include "text/words.h"

namespace hearken {

WordGrammar ReadWordAcceptor(const std::string& fst_name, const std::string& words_name) {
  WordGrammar grammar{SymbolTable::Read(words_name), {}};
  const Transducer fst = ReadFst(Input(fst_name));
  const auto word = [&](int32_t label) {
    return label == 0 || IsReservedWord(grammar.words.Symbol(label)) ? 0 : label;
  };
  grammar.acceptor.SetStart(fst.start());
  std::vector<Transducer::Arc> arcs;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    arcs.clear();
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      const int32_t label = word(arc.output);
      if (arc.input != arc.output && word(arc.input) != label) {
        throw Error("{} is not an acceptor: state {} has an arc {}:{}; use fstproject", fst_name,
                    state, arc.input, arc.output);
      }
      arcs.push_back({label, label, arc.cost, arc.next});
    }
    grammar.acceptor.AddState(arcs, fst.final_cost(state));
  }
  return grammar;
}

Lexicon ReadLangLexicon(const std::string& directory, CompactGraphOptions& options) {
  const auto require = [&](std::string_view file) {
    std::string path = AsFileName(fmt::format("{}/{}", directory, file));
    if (!FileExists(path)) throw Error("{} is missing; make the directory with make-lang", path);
    return path;
  };
  Lexicon lexicon;
  lexicon.words = SymbolTable::Read(require("words.txt"));
  lexicon.units = ReadUnits(require("units.txt"));
  const std::string path = require("L.fst");
  Transducer fst = ReadFst(Input::FromPath(path));
  fst.SortArcs(&Transducer::Arc::output);
  const std::optional<TokenLexicon> parsed =
      ParseLexiconFst(fst, lexicon.units.size(), lexicon.words.Find(kBackoffSymbol).value_or(-1));
  const auto other_form = [&] {
    return Error("{} is not as make-lang writes it; rerun make-lang, or use make-tlg", path);
  };
  if (!parsed) throw other_form();

  const auto unit_of = [](int32_t token) { return token - UnitToken(0); };
  const int32_t space = parsed->space_token;
  options.separator = space != 0 ? lexicon.units.Symbol(unit_of(space)) : "";
  options.separator_required = false;
  std::vector<int32_t> units;
  for (int entry = 0; entry < parsed->entries.size(); ++entry) {
    const std::span<const int32_t> tokens = parsed->entries.units[entry];
    const int32_t word = parsed->entries.words[entry];
    const bool has_choice = space != 0 && tokens.back() != space;
    if (has_choice != parsed->space_may_follow[entry] || !lexicon.words.FindSymbol(word)) {
      throw other_form();
    }
    units.clear();
    for (const int32_t token : tokens) units.push_back(unit_of(token));
    lexicon.entries.Add(word, parsed->entries.costs[entry] - (has_choice ? kSpaceChoiceCost : 0),
                        units);
  }
  return lexicon;
}

void LangGraphOptions::Register(Options& options) {
  options.Add("lm-type", &lm_type,
              "The kind of <lm>: arpa; phrases, one on each line; or fst, a binary acceptor with "
              "the ids of words.txt.");
  options.Add("max-order", &max_order, "Leave out the n-grams above this order; 0 keeps all.");
  options.Add("max-memory", &max_memory,
              "Refuse an n-gram model that needs more memory than this to compile, such as 4G. The "
              "default is what is available.");
}

void MakeCompactGraph(const std::string& lang_directory, const std::string& lm_name,
                      const LangGraphOptions& options, const std::string& graph_name) {
  const bool is_arpa = options.lm_type == LmType::kArpa;
  if (!is_arpa && (options.max_order != 0 || !options.max_memory.empty())) {
    throw UsageError("--max-order and --max-memory apply only to --lm-type=arpa");
  }
  CompactGraphOptions settings;
  settings.max_order = options.max_order;
  if (!options.max_memory.empty()) {
    settings.max_memory = ParseBytes(options.max_memory).value_or(0);
    if (settings.max_memory == 0) {
      throw UsageError("--max-memory must be a size such as 4G, not '{}'",
                       Printable(options.max_memory));
    }
  }
  const Lexicon lexicon = ReadLangLexicon(lang_directory, settings);
  Output output(graph_name);
  CompactGraphReport report;
  if (options.lm_type == LmType::kFst) {
    const WordGrammar grammar = ReadWordAcceptor(lm_name, lang_directory + "/words.txt");
    report = WriteCompactGraph(lexicon, grammar, settings, output);
  } else {
    LineReader reader(lm_name);
    report = is_arpa ? WriteCompactGraph(lexicon, reader, settings, output)
                     : WriteCompactGraph(lexicon, ReadPhraseList(reader), settings, output);
  }
  output.Close();
  report.Log(output.name());
}

}  // namespace hearken
