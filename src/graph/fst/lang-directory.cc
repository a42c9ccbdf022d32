#include "graph/fst/lang-directory.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/fst-text.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/lexicon-fst.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"

namespace hearken {
namespace {

SymbolTable MakeTokens(const SymbolTable& units, int32_t num_disambiguation_symbols) {
  SymbolTable tokens;
  tokens.Add(kEpsilonSymbol, 0);
  tokens.Add(kBlankSymbol, kBlankToken);
  for (int32_t unit = 1; unit <= units.size(); ++unit) {
    tokens.Add(units.Symbol(unit), UnitToken(unit));
  }
  for (int32_t number = 0; number < num_disambiguation_symbols; ++number) {
    tokens.Add(fmt::format("#{}", number), DisambiguationToken(units.size(), number));
  }
  return tokens;
}

void WriteWorkFiles(const Lexicon& lexicon, const Disambiguation& disambiguation,
                    const SymbolTable& tokens, const std::string& directory) {
  const auto list = [&](int32_t begin, int32_t end) {
    std::string lines;
    for (int32_t token = begin; token < end; ++token) lines += tokens.Symbol(token) + '\n';
    return lines;
  };
  const int32_t first_symbol = DisambiguationToken(lexicon.units.size(), 0);
  MakeDirectories(directory);
  WriteFile(directory + "/units.list", list(UnitToken(1), first_symbol));
  WriteFile(directory + "/disambig.list", list(first_symbol, tokens.size()));
  WriteFile(directory + "/lexiconp_disambig.txt",
            FormatLexicon(lexicon, UnitStyle::kNames, true, disambiguation.numbers));
  // There it would replace the user's file, or be read instead of lexicon.txt from then on.
  if (IsSameFile(directory, lexicon.directory)) return;
  WriteFile(directory + "/lexiconp.txt", FormatLexicon(lexicon, UnitStyle::kNames, true));
}

}  // namespace

void LangOptions::Register(Options& options) {
  options.Add("dict-type", &dictionary_type,
              "phn for a lexicon of phones, whose words follow each other directly; char for one "
              "of characters, with an optional space unit between words.");
  options.Add("space-char", &space_unit,
              "The name of the space unit, with --dict-type=char; empty for none.");
  tokens.Register(options);
  options.Add(
      "work-dir", &work_directory,
      "Also write Eesen's intermediate files, such as lexiconp_disambig.txt, to this directory.");
}

std::string_view LangOptions::OptionalSpace() const {
  return dictionary_type == DictionaryType::kCharacters ? space_unit : std::string_view();
}

void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory) {
  const TokenRules rules = options.tokens.rules;
  const Disambiguation disambiguation = Disambiguate(lexicon.entries);
  const int32_t num_symbols = disambiguation.space_number + 1;
  const int32_t space_unit = lexicon.units.Find(options.OptionalSpace()).value_or(0);
  SymbolTable words = lexicon.words;
  words.Add(kBackoffSymbol);
  const SymbolTable tokens = MakeTokens(lexicon.units, num_symbols);

  if (!options.work_directory.empty()) {
    WriteWorkFiles(lexicon, disambiguation, tokens, options.work_directory);
  }
  MakeDirectories(directory);
  FileGroup group;
  lexicon.units.Write(AsFileName(directory + "/units.txt"));
  WriteFile(directory + "/lexicon_numbers.txt", FormatLexicon(lexicon, UnitStyle::kNumbers));
  tokens.Write(AsFileName(directory + "/tokens.txt"));
  words.Write(AsFileName(directory + "/words.txt"));
  SaveFst(MakeTokenFst(lexicon.units.size(), num_symbols, rules),
          Output::ToPath(directory + "/T.fst"));
  SaveFst(MakeLexiconFst(lexicon, disambiguation, space_unit),
          Output::ToPath(directory + "/L.fst"));
  group.Commit(directory + "/L.fst");
}

void PrintTokenFst(const std::string& tokens_name, TokenRules rules) {
  const SymbolTable given = SymbolTable::Read(tokens_name);
  std::vector<int32_t> ids = IdsInByteOrder(given);
  std::ranges::sort(ids);
  SymbolTable tokens;  // Numbered as MakeTokenFst numbers them.
  tokens.Add(kEpsilonSymbol, 0);
  tokens.Add(kBlankSymbol, kBlankToken);
  for (const int32_t id : ids) {
    if (!IsDisambiguationSymbol(given.Symbol(id))) tokens.Add(given.Symbol(id));
  }
  const int32_t num_units = tokens.size() - UnitToken(1);
  if (given.Find(kEpsilonSymbol) != 0 || !given.Find(kBlankSymbol) || num_units == 0) {
    throw Error("{}: expected {} 0, {} and the units; give a lang directory's tokens.txt",
                tokens_name, kEpsilonSymbol, kBlankSymbol);
  }
  for (const int32_t id : ids) tokens.Add(given.Symbol(id));
  const int32_t num_symbols = tokens.size() - DisambiguationToken(num_units, 0);
  PrintFst(MakeTokenFst(num_units, num_symbols, rules), tokens, tokens);
}

}  // namespace hearken
