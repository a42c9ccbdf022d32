#include "base/tool.h"
#include "graph/fst/lexicon-fst.h"
#include "io/output.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "End each pronunciation that equals or begins another with #1, #2 and so on.\n"
        "Prints the highest number used.",
        "add-lex-disambig --pron-probs lexiconp.txt lexiconp_disambig.txt");
    cli.AcceptScriptOptions();
    LexiconFormat format;
    cli.Add("pron-probs", &format.has_probabilities,
            "The lexicon has a probability after each word, as lexiconp.txt does. Values such as "
            "1.0 are detected without this option.");
    const auto [in, out] = cli.Parse("lexicon", "lexicon-out");

    LineReader reader(in);
    const Lexicon lexicon = ReadLexicon(reader, format);
    const Disambiguation disambiguation = Disambiguate(lexicon.entries);
    Output output(out);
    output.Write(FormatLexicon(lexicon, UnitStyle::kNames, lexicon.has_probabilities,
                               disambiguation.numbers));
    output.Close();
    fmt::print("{}\n", disambiguation.space_number - 1);
  });
}
