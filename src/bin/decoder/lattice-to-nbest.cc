#include "base/tool.h"
#include "lattice/lattice-table.h"
#include "lattice/select-paths.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write each lattice's best paths as lattices, under the keys key-1, key-2 and so on.\n"
        "The scales rank the paths, but their costs are written without them. Their words differ\n"
        "unless the lattices were made with --determinize-lattice=false.",
        "lattice-to-nbest --acoustic-scale=0.9 --n=10 ark:lat.ark ark:nbest.ark");
    hearken::ScaleOptions options;
    options.Register(cli);
    int count = 1;
    bool random = false;
    int seed = 0;
    cli.Add("n", &count, "The most paths to write for each lattice.");
    cli.Add("random", &random, "Write random paths, with costs of 0, in place of the best ones.");
    cli.Add("srand", &seed, "The random seed for --random.");
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    if (count < 1) throw hearken::UsageError("--n is {} but must be at least 1", count);
    const hearken::LatticeScale scale = options.Resolve();
    hearken::TableWriter<hearken::Lattice> writer(out);
    hearken::Tally tally("lattice");
    ForEachLattice(in, tally, [&](const std::string& key, const hearken::Lattice& lattice) {
      hearken::Random stream(hearken::DeriveSeed(seed, key));
      int rank = 0;
      for (const hearken::Lattice& path :
           random ? RandomPaths(lattice, count, stream) : BestPaths(lattice, scale, count)) {
        writer.Write(fmt::format("{}-{}", key, ++rank), path);
      }
      tally.Done();
    });
    tally.Finish(writer);
  });
}
