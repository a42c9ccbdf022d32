#include "base/strings.h"
#include "base/tally.h"
#include "base/tool.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "lexicon/speller.h"
#include "text/language.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Rewrite each line of a text as a model's tokens, for a lexicon-free language model.",
        "spell-text vocab.json sentences.txt - | estimate-ngram --order=5 - tokens.arpa");
    TokenSource source;
    cli.Add("blank", &source.blank, kBlankOptionHelp);
    cli.Add("sentencepiece", &source.sentencepiece, kSentencePieceOptionHelp);
    cli.Add("language", &source.language,
            "The language, as a code such as tr. It sets the rules of letter case, and chooses "
            "from a vocab.json of several languages.");
    const auto [token_file, in, out] = cli.Parse("tokens", "text", "spelled-text");

    source.path = token_file;
    const std::string language = CanonicalLanguage(source.language);
    const TokenList tokens = TokenList::Read(source);
    LineReader reader(in);
    Output output(out);
    Tally tally("sentence");
    while (reader.Next()) {
      const SpelledText spelled = SpellText(tokens, SplitText(reader.line()), language);
      if (!spelled.unknown_word.empty()) {
        tally.Skip(reader.Where(),
                   fmt::format("the tokens cannot spell '{}'", Printable(spelled.unknown_word)));
        continue;
      }
      for (size_t i = 0; i < spelled.units.size(); ++i) {
        output.Write(tokens.UnitName(spelled.units[i]));
        output.Put(i + 1 < spelled.units.size() ? ' ' : '\n');
      }
      tally.Done();
    }
    tally.Finish(output);
  });
}
