#include "base/tool.h"
#include "lattice/lattice-table.h"
#include "lattice/select-paths.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write each lattice's best path as a lattice, as nbest-to-ctm takes it.\n"
        "The scales and the penalty choose the path, but its costs are written without them.",
        "lattice-1best --acoustic-scale=0.9 ark:lat.ark ark:best.ark");
    hearken::ScaleOptions options;
    options.Register(cli);
    double penalty = 0;
    cli.Add("word-ins-penalty", &penalty, "Cost of a word, in nats; above 0 favours fewer words.");
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    hearken::RequireFinite({{"word-ins-penalty", penalty}});
    hearken::LatticeScale scale = options.Resolve();
    scale.word_penalty = penalty;
    hearken::TableWriter<hearken::Lattice> writer(out);
    hearken::Tally tally("lattice");
    ForEachLattice(in, tally, [&](const std::string& key, const hearken::Lattice& lattice) {
      writer.Write(key, BestPaths(lattice, scale, 1).at(0));
      tally.Done();
    });
    tally.Finish(writer);
  });
}
