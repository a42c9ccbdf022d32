#include "base/tool.h"
#include "lattice/lattice-table.h"
#include "lattice/select-paths.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Drop the arcs of lattices that lie on no path close to the best.\n"
        "The scales apply to the comparison, but the costs are written without them.",
        "lattice-prune --acoustic-scale=0.9 --beam=4 ark:lat.ark ark:pruned.ark");
    hearken::ScaleOptions options;
    options.Register(cli);
    double beam = 10;
    cli.Add("beam", &beam, "Keep the paths that cost at most this much more than the best.");
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    if (!(beam >= 0)) throw hearken::UsageError("--beam is {} but must be at least 0", beam);
    const hearken::LatticeScale scale = options.Resolve();
    hearken::TableWriter<hearken::Lattice> writer(out);
    hearken::Tally tally("lattice");
    size_t arcs = 0;
    size_t kept = 0;
    ForEachLattice(in, tally, [&](const std::string& key, const hearken::Lattice& lattice) {
      const hearken::Lattice pruned = PruneLattice(lattice, scale, beam);
      writer.Write(key, pruned);
      arcs += lattice.arcs.size();
      kept += pruned.arcs.size();
      tally.Done();
    });
    tally.Finish(writer);
    hearken::LogInfo("kept {} of {} arcs", kept, arcs);
  });
}
