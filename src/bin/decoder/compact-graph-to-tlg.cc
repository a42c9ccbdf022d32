#include "base/tool.h"
#include "graph/compact/compact-export.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Expand a compact graph into a standard TLG.fst with the same paths and costs.\n"
        "Writes words.txt and tokens.txt beside it.",
        "compact-graph-to-tlg exp/lm.graph exp/tlg");
    const auto [graph, directory] = cli.Parse("compact-graph", "graph-dir");
    ExportTlg(hearken::CompactGraph(graph), directory);
  });
}
