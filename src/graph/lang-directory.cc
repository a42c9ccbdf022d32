#include "graph/lang-directory.h"

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst-writer.h"
#include "graph/lexicon-fst.h"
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

void WriteFstFile(const Transducer& fst, const std::string& path) {
  Output output = Output::ToPath(path);
  WriteVectorFst(fst, output);
  output.Close();
}

}  // namespace

void LangOptions::Register(Options& options) {
  options.Add("dict-type", &dictionary_type,
              "phn: words follow each other directly; char: a space between them is optional");
  options.Add("space-char", &space_unit, "The space unit of --dict-type=char; empty for none");
  options.Add("token-fst", &token_fst,
              "exact: a repeated unit needs a blank between; eesen: Eesen's T, which needs none");
}

TokenRules LangOptions::Rules() const {
  if (token_fst == "exact") return TokenRules::kExactCtc;
  if (token_fst == "eesen") return TokenRules::kEesen;
  throw UsageError("--token-fst must be exact or eesen, not '{}'", Printable(token_fst));
}

std::string_view LangOptions::OptionalSpace() const {
  if (dictionary_type == "char") return space_unit;
  if (dictionary_type == "phn") return {};
  throw UsageError("--dict-type must be phn or char, not '{}'", Printable(dictionary_type));
}

void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory) {
  const TokenRules rules = options.Rules();
  const Disambiguation disambiguation = Disambiguate(lexicon.entries);
  const int32_t num_symbols = disambiguation.space_number + 1;
  const int32_t space_unit = lexicon.units.Find(options.OptionalSpace()).value_or(0);
  SymbolTable words = lexicon.words;
  words.Add(kBackoffSymbol);

  MakeDirectories(directory);
  // An interrupted run must not leave the old L beside new tables.
  RemoveFile(directory + "/L.fst");
  lexicon.units.Write(directory + "/units.txt");
  WriteFile(directory + "/lexicon_numbers.txt", FormatLexicon(lexicon, UnitStyle::kNumbers));
  MakeTokens(lexicon.units, num_symbols).Write(directory + "/tokens.txt");
  words.Write(directory + "/words.txt");
  WriteFstFile(MakeTokenFst(lexicon.units.size(), num_symbols, rules), directory + "/T.fst");
  WriteFstFile(MakeLexiconFst(lexicon, disambiguation, space_unit), directory + "/L.fst");
}

}  // namespace hearken
