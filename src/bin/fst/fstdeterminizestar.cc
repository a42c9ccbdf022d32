#include "base/tool.h"
#include "graph/fst/determinize-star.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Remove an FST's input epsilons and determinize it.\n"
        "Each input must have one output, as in a lexicon with disambiguation symbols.",
        "fsttablecompose L.fst G.fst | fstdeterminizestar --use-log=true >LG.fst");
    DeterminizeStarOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("[fst]", "[fst-out]");
    options.Check();
    const Transducer determinized = DeterminizeStar(ReadFst(in), options);
    SaveFst(determinized, Output(out));
  });
}
