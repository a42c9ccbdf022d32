#include "base/tool.h"
#include "graph/compact/compact-sources.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Build a compact decoding graph from a lang directory and a language model or grammar.\n"
        "The decoders take it in place of TLG.fst, and put out the ids of the same words.txt.",
        "make-compact-graph data/lang lm.arpa.gz exp/lm.graph");
    hearken::LangGraphOptions options;
    options.Register(cli);
    const auto [lang_directory, lm, graph] = cli.Parse("lang-dir", "lm", "compact-graph");
    MakeCompactGraph(lang_directory, lm, options, graph);
  });
}
