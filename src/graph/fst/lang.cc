#include "graph/fst/lang.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/token-fst.h"
#include "io/file-name.h"
#include "io/files.h"
#include "text/words.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

// The words that L puts out, without #0.
std::vector<int32_t> LexiconWords(const Transducer& lexicon, const Lang& lang) {
  std::vector<int32_t> words = lexicon.Labels(&Arc::output);
  for (const int32_t word : words) {
    if (lang.words.FindSymbol(word) == nullptr) {
      throw Error("words.txt lacks its word {}; rerun make-lang", word);
    }
  }
  if (std::erase(words, lang.backoff_word) == 0) {
    throw Error(
        "no arc puts out {0}, so the language model could not back off; add a {0}:{0} loop where "
        "words start",
        kBackoffSymbol);
  }
  return words;
}

// Composition would silently drop the paths of L that T cannot feed.
void CheckTokenLabels(const Lang::Transducers& fsts, int32_t num_units) {
  const std::vector<int32_t> inputs = fsts.tokens.Labels(&Arc::input);
  if (!inputs.empty() && inputs.back() > UnitToken(num_units)) {
    throw Error(
        "it reads the label {}, which is neither the blank nor a unit of tokens.txt; rerun "
        "make-lang",
        inputs.back());
  }
  const std::vector<int32_t> outputs = fsts.tokens.Labels(&Arc::output);
  for (const int32_t token : fsts.lexicon.Labels(&Arc::input)) {
    if (!std::ranges::binary_search(outputs, token)) {
      throw Error(
          "no arc puts out the token {}, which L.fst reads; make both from the same tokens.txt",
          token);
    }
  }
}

}  // namespace

Lang ReadLangDirectory(const std::string& directory) {
  const auto require = [&](std::string_view file) {
    std::string path = AsFileName(fmt::format("{}/{}", directory, file));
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
  const std::string token_path = require("T.fst");
  Lang::Transducers fsts{.tokens = ReadFst(Input::FromPath(token_path)),
                         .lexicon = ReadFst(Input::FromPath(lexicon_path))};
  fsts.tokens.SortArcs(&Arc::output);
  fsts.lexicon.SortArcs(&Arc::output);
  lang.lexicon_words = WithContext(lexicon_path, [&] { return LexiconWords(fsts.lexicon, lang); });
  WithContext(token_path, [&] { CheckTokenLabels(fsts, num_units); });
  lang.lexicon = ParseLexiconFst(fsts.lexicon, num_units, lang.backoff_word);

  const int32_t num_symbols = tokens.size() - DisambiguationToken(num_units, 0);
  const bool is_exact = fsts.tokens.num_states() == num_units + 1 &&
                        fsts.tokens == MakeTokenFst(num_units, num_symbols, TokenRules::kExactCtc);
  if (!lang.lexicon || !is_exact) {
    LogInfo("{}, so the graph is composed by OpenFst, which is slower",
            is_exact ? lexicon_path + " is not in make-lang's form"
                     : token_path + " is not make-lang's exact CTC");
    lang.transducers = std::move(fsts);
  }
  return lang;
}

}  // namespace hearken
