#include "base/tool.h"
#include "lattice/lattice-table.h"
#include "lattice/path-writer.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write the words and the alignment of each lattice's best path.\n"
        "Words are ids of words.txt; an alignment has one id of tokens.txt for each frame.",
        "lattice-best-path --acoustic-scale=0.9 ark:lat.ark ark,t:words.int");
    hearken::ScaleOptions options;
    hearken::PathOutputs paths;
    options.Register(cli);
    paths.Register(cli);
    const auto [in, words, alignments] =
        cli.Parse("lattice-rspecifier", "[words-wspecifier]", "[alignments-wspecifier]");

    const hearken::LatticeScale scale = options.Resolve();
    paths.words = words;
    paths.alignments = alignments;
    hearken::PathWriter writer(paths);
    hearken::Tally tally("lattice");
    ForEachLattice(in, tally, [&](const std::string& key, hearken::Lattice& lattice) {
      ScaleLattice(scale, lattice);
      writer.Write(key, BestPath(lattice).value_or(hearken::Path()));
      tally.Done();
    });
    tally.Finish(writer);
  });
}
