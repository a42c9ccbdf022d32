#include "base/strings.h"
#include "base/tool.h"
#include "graph/fst/fst-text.h"
#include "graph/fst/lexicon-fst.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Print L, which turns units into words, as FST text.\n"
        "With a <probability> above 0, <optional-unit> may come before the first word and after\n"
        "each word, followed by <disambiguator> if that is given.",
        "make-lexicon-fst --pron-probs lexiconp_disambig.txt 0.5 '<SPACE>' '#3'");
    cli.AcceptScriptOptions();
    LexiconFormat format{.is_disambiguated = true};
    cli.Add("pron-probs", &format.has_probabilities,
            "The lexicon has a probability after each word, as lexiconp.txt does.");
    const auto [name, probability_text, unit, disambiguator] =
        cli.Parse("lexicon", "[probability]", "[optional-unit]", "[disambiguator]");
    const double probability =
        probability_text.empty() ? 0 : ParseNumber<double>(probability_text).value_or(-1);
    if (!(probability >= 0 && probability < 1)) {
      throw UsageError("<probability> must be 0 or more and below 1, not '{}'",
                       Printable(probability_text));
    }
    if (probability > 0 && unit.empty()) throw UsageError("<probability> needs <optional-unit>");

    if (probability > 0) format.space_unit = unit;
    LineReader reader(name);
    Lexicon lexicon = ReadLexicon(reader, format);
    OptionalToken optional;
    if (probability > 0) {
      optional = {.token = lexicon.units.Add(unit),
                  .disambiguator = disambiguator.empty() ? 0 : lexicon.units.Add(disambiguator),
                  .probability = probability};
    }
    PrintFst(MakeLexiconLoop(lexicon.entries, optional), lexicon.units, lexicon.words);
  });
}
