#include "base/tally.h"
#include "base/tool.h"
#include "decoder/lattice-table.h"
#include "decoder/path-writer.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write the words and the alignment of each lattice's best path.\n"
        "Words are ids of words.txt; an alignment has one id of tokens.txt for each frame.",
        "lattice-best-path --acoustic-scale=0.9 ark:lat.ark ark,t:words.int");
    hearken::LatticeScale scale;
    hearken::PathOutputs paths;
    cli.Add("acoustic-scale", &scale.acoustic, "Multiplies the acoustic costs.");
    cli.Add("lm-scale", &scale.graph, "Multiplies the graph costs.");
    paths.Register(cli);
    const auto [in, words, alignments] =
        cli.Parse("lattice-rspecifier", "[words-wspecifier]", "[alignments-wspecifier]");

    hearken::RequireFinite({{"acoustic-scale", scale.acoustic}, {"lm-scale", scale.graph}});
    paths.words = words;
    paths.alignments = alignments;
    hearken::TableReader<hearken::Lattice> reader(in);
    hearken::PathWriter writer(paths);
    hearken::Tally tally("lattice");
    for (auto& [key, lattice] : reader) {
      ScaleLattice(scale, lattice);
      if (!SortTopologically(lattice)) {
        tally.Skip(key, "it has a cycle, so it is not a decoder's output");
      } else if (const std::optional<hearken::Path> path = BestPath(lattice)) {
        writer.Write(key, *path);
        tally.Done();
      } else {
        tally.Skip(key, "no path leads to a final state");
      }
    }
    tally.Finish(writer);
  });
}
