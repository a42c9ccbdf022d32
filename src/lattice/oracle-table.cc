#include "lattice/oracle-table.h"

#include <algorithm>
#include <optional>

#include "base/log.h"
#include "base/strings.h"
#include "io/line-reader.h"
#include "lattice/lattice-table.h"
#include "lattice/oracle.h"
#include "table/table.h"
#include "text/symbol-table.h"

namespace hearken {
namespace {

std::vector<int32_t> ParseWildcards(const std::string& text) {
  std::vector<int32_t> ids;
  if (text.empty()) return ids;
  for (const std::string_view piece : Split(text, ':')) {
    ids.push_back(ParseNumber<int>(piece).value_or(-1));
    if (ids.back() >= 0) continue;
    throw UsageError("--wildcard-symbols={} must be word ids joined by colons, as in 2:3",
                     Printable(text));
  }
  return ids;
}

void ReadWildcards(const std::string& name, const SymbolTable& symbols, std::vector<int32_t>& ids) {
  for (LineReader lines(name); lines.Next();) {
    const std::optional<int32_t> id = symbols.Find(lines.line());
    if (!id) {
      throw Error("{}: '{}' is not in --word-symbol-table; give one of its words on each line",
                  lines.Where(), Printable(lines.line()));
    }
    ids.push_back(*id);
  }
}

void LogWords(std::string line, std::span<const int32_t> words, const SymbolTable& symbols) {
  for (const int32_t word : words) line.append(" ").append(symbols.Symbol(word));
  LogBareLine(line);
}

}  // namespace

void OracleOptions::Register(Options& options) {
  options.Add("word-symbol-table", &word_symbol_table,
              "A words.txt; with it, each oracle path and its reference are logged as words.");
  options.Add("wildcard-symbols", &wildcard_symbols,
              "Colon-separated ids of words to ignore in both the lattice and the reference, such "
              "as noises, as in 2:3.");
  options.Add("wildcard-symbols-list", &wildcard_symbols_list,
              "A file of words to ignore in both the lattice and the reference, one on each line. "
              "It needs --word-symbol-table.");
  options.Add("write-lattices", &write_lattices,
              "Also write each oracle path as a lattice, as in ark:oracle.lat.");
}

void WriteOraclePaths(const OracleOptions& options, const std::string& lattices,
                      const std::string& references, const std::string& words,
                      const std::string& errors) {
  std::vector<int32_t> wildcards = ParseWildcards(options.wildcard_symbols);
  std::optional<SymbolTable> symbols;
  if (!options.word_symbol_table.empty()) symbols = SymbolTable::Read(options.word_symbol_table);
  if (!options.wildcard_symbols_list.empty()) {
    if (!symbols) throw UsageError("--wildcard-symbols-list needs --word-symbol-table");
    ReadWildcards(options.wildcard_symbols_list, *symbols, wildcards);
  }
  std::ranges::sort(wildcards);

  RandomAccessTableReader<std::vector<int32_t>> lookup(references);
  TableWriter<std::vector<int32_t>> word_writer(words);
  TableWriter<int32_t> error_writer(errors);
  TableWriter<Lattice> path_writer(options.write_lattices);
  Tally tally("lattice");
  OraclePath total;
  ForEachLattice(lattices, tally, [&](const std::string& key, const Lattice& lattice) {
    const std::vector<int32_t>* reference = lookup.Find(key);
    if (reference == nullptr) return tally.Skip(key, fmt::format("it is not in {}", lookup.name()));
    const OraclePath oracle = FindOraclePath(lattice, *reference, wildcards);
    if (symbols) {
      LogWords(key + " (oracle)", oracle.words, *symbols);
      LogWords(key + " (reference)", *reference, *symbols);
    }
    word_writer.Write(key, oracle.words);
    error_writer.Write(key, static_cast<int32_t>(oracle.errors()));
    path_writer.Write(key, oracle.path);
    total.reference_length += oracle.reference_length;
    total.insertions += oracle.insertions;
    total.deletions += oracle.deletions;
    total.substitutions += oracle.substitutions;
    tally.Done();
  });
  lookup.Close();
  tally.Finish(word_writer, error_writer, path_writer);
  // Kaldi's scripts parse this line.
  LogInfo("Overall %WER {:.2f} [ {} / {}, {} insertions, {} deletions, {} substitutions ]",
          total.errors() == 0 ? 0 : 100.0 * total.errors() / total.reference_length, total.errors(),
          total.reference_length, total.insertions, total.deletions, total.substitutions);
}

}  // namespace hearken
