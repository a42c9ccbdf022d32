#include "base/strings.h"
#include "base/tally.h"
#include "base/tool.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "text/speller.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Rewrite each line of a text as a model's tokens, for a lexicon-free language model.",
        "spell-text vocab.json sentences.txt - | estimate-ngram --order=5 - tokens.arpa");
    std::string blank;
    cli.Add("blank", &blank, kBlankOptionHelp);
    const auto [token_file, in, out] = cli.Parse("tokens", "text", "spelled-text");

    const TokenList tokens = TokenList::Read(token_file, blank);
    LineReader reader(in);
    Output output(out);
    Tally tally("sentence");
    while (reader.Next()) {
      const SpelledText spelled = SpellText(tokens, SplitWords(reader.line()));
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
