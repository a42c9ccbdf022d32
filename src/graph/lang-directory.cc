#include "graph/lang-directory.h"

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "graph/fst-file.h"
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
}

std::string_view LangOptions::OptionalSpace() const {
  if (dictionary_type == "char") return space_unit;
  if (dictionary_type == "phn") return {};
  throw UsageError("--dict-type must be phn or char, not '{}'", Printable(dictionary_type));
}

void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory) {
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
  WriteFstFile(MakeTokenFst(lexicon.units.size(), num_symbols, options.token_rules),
               directory + "/T.fst");
  WriteFstFile(MakeLexiconFst(lexicon, disambiguation, space_unit), directory + "/L.fst");
}

Lang ReadLangDirectory(const std::string& directory) {
  const auto require = [&](std::string_view file) {
    std::string path = fmt::format("{}/{}", directory, file);
    if (!FileExists(path)) throw Error("{} is missing; make the directory with make-lang", path);
    return path;
  };
  const auto find_backoff = [&](const SymbolTable& table, std::string_view file) {
    const std::optional<int32_t> id = table.Find(kBackoffSymbol);
    if (!id) throw Error("{} lacks {}; rerun make-lang", require(file), kBackoffSymbol);
    return *id;
  };

  Lang lang;
  lang.words = SymbolTable::Read(require("words.txt"));
  lang.backoff_word = find_backoff(lang.words, "words.txt");
  const SymbolTable tokens = SymbolTable::Read(require("tokens.txt"));
  const int32_t num_units = find_backoff(tokens, "tokens.txt") - DisambiguationToken(0, 0);
  if (num_units < 1 || tokens.size() != tokens.id_limit()) {
    throw Error("{} has no units, or gaps in its ids; rerun make-lang", require("tokens.txt"));
  }

  const std::string lexicon_path = require("L.fst");
  const Transducer lexicon_fst = ReadVectorFst(Input::FromPath(lexicon_path));
  lang.lexicon = WithContext(
      lexicon_path, [&] { return ParseLexiconFst(lexicon_fst, num_units, lang.backoff_word); });
  for (const int32_t word : lang.lexicon.entries.words) {
    if (lang.words.FindSymbol(word) == nullptr) {
      throw Error("{}: words.txt lacks its word {}; rerun make-lang", lexicon_path, word);
    }
  }

  const std::string token_path = require("T.fst");
  const int32_t num_symbols = tokens.size() - DisambiguationToken(num_units, 0);
  const Transducer token_fst = ReadVectorFst(Input::FromPath(token_path));
  if (token_fst.num_states() != num_units + 1 ||
      token_fst != MakeTokenFst(num_units, num_symbols, TokenRules::kExactCtc)) {
    LogWarning(
        "{} is not the T that make-lang writes, and is not used: the graph follows exact "
        "CTC, where a repeated unit needs a blank between",
        token_path);
  }
  return lang;
}

}  // namespace hearken
