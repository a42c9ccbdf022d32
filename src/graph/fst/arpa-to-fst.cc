#include "graph/fst/arpa-to-fst.h"

#include <optional>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/grammar-fst.h"

namespace hearken {
namespace {

// Takes labels from `symbols` if it was read, and otherwise adds the model's words to it.
GrammarLabels ChooseLabels(const NgramModel& model, const ArpaToFstOptions& options,
                           SymbolTable& symbols) {
  const auto find = [&](std::string_view symbol) -> std::optional<int32_t> {
    return options.read_symbol_table.empty() ? symbols.Add(symbol) : symbols.Find(symbol);
  };
  const auto require = [&](std::string_view symbol) {
    const std::optional<int32_t> label = find(symbol);
    if (!label) throw Error("{} lacks the symbol {}; add it", options.read_symbol_table, symbol);
    return *label;
  };

  GrammarLabels labels;
  const bool disambiguate = !options.disambiguation_symbol.empty();
  if (disambiguate) labels.backoff = require(options.disambiguation_symbol);
  for (int32_t word = 0; word < model.words().size(); ++word) {
    const std::string& symbol = model.words().Symbol(word);
    int32_t label = find(symbol).value_or(GrammarLabels::kDropped);
    if (word == NgramModel::kStartWord || word == NgramModel::kEndWord) {
      label = disambiguate ? 0 : require(symbol);
    } else if (label == 0 || label == labels.backoff) {
      label = GrammarLabels::kDropped;
    }
    labels.words.push_back(label);
  }
  return labels;
}

}  // namespace

void ArpaToFstOptions::Register(Options& options) {
  options.Add("natural-base", &natural_base,
              "Write costs as natural logarithms; false keeps base 10.");
  options.Add("bos-symbol", &arpa.start_symbol, "The model's word for the start of a sentence.");
  options.Add("eos-symbol", &arpa.end_symbol, "The model's word for the end of a sentence.");
  options.Add("disambig-symbol", &disambiguation_symbol,
              "The input label of back-off arcs, such as #0. With it, <s> and </s> get no arcs.");
  options.Add(
      "read-symbol-table", &read_symbol_table,
      "Take the labels from this symbol table, and drop the n-grams of words that it lacks.");
  options.Add("write-symbol-table", &write_symbol_table, "Write the symbol table to this file.");
  options.Add("keep-symbols", &keep_symbols,
              "Store the symbols in the FST even when a symbol table is read or written.");
  options.Add("ilabel-sort", &sort_by_input, "Sort each state's arcs by input label.");
  options.Add("max-arpa-warnings", &arpa.max_warnings,
              "The most skipped n-grams, and dropped words, to name in warnings; -1 names all.");
}

void ConvertArpaToFst(const std::string& arpa_name, const std::string& fst_name,
                      const ArpaToFstOptions& options) {
  SymbolTable symbols;
  if (options.read_symbol_table.empty()) {
    symbols.Add(kEpsilonSymbol, 0);
  } else {
    symbols = SymbolTable::Read(options.read_symbol_table);
  }
  LineReader reader(arpa_name);
  const NgramModel model = ReadArpa(reader, options.arpa);
  const GrammarLabels labels = ChooseLabels(model, options, symbols);
  ReportDroppedWords(model, labels, reader.name(), options.arpa.max_warnings);

  Transducer fst = MakeGrammarFst(model, labels, options.natural_base ? std::numbers::ln10 : 1);
  if (fst.num_states() == 0) {
    throw Error("{}: the grammar is empty, since no sentence can end; give {} a probability",
                reader.name(), options.arpa.end_symbol);
  }
  if (options.sort_by_input) fst.SortArcs(&Transducer::Arc::input);

  const bool embed = options.keep_symbols ||
                     (options.read_symbol_table.empty() && options.write_symbol_table.empty());
  Output output(fst_name);
  WriteVectorFst(fst, output, embed ? &symbols : nullptr);
  if (!options.write_symbol_table.empty()) symbols.Write(options.write_symbol_table);
  output.Close();
  LogInfo("G has {} and {}", Counted(fst.num_states(), "state"), Counted(fst.num_arcs(), "arc"));
}

}  // namespace hearken
