#include "base/tool.h"
#include "graph/fst/arpa-to-fst.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Convert an ARPA language model to an FST.\n"
        "With no options it is an acceptor that holds its symbols, with arcs for <s> and </s>\n"
        "and epsilon arcs that back off. Without <fst-out> it goes to standard output.",
        "arpa2fst --disambig-symbol=#0 --read-symbol-table=data/lang/words.txt lm.arpa G.fst");
    ArpaToFstOptions options;
    options.Register(cli);
    const auto [arpa_name, fst_name] = cli.Parse("arpa", "[fst-out]");
    ConvertArpaToFst(arpa_name, fst_name, options);
  });
}
