#include "base/tool.h"
#include "lattice/lattice-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Scale the acoustic and graph costs of lattices.",
                 "lattice-scale --acoustic-scale=7 --ascale-factor=0.1 ark:lat.ark ark:scaled.ark");
    hearken::ScaleOptions options;
    double acoustic_to_graph = 0;
    double graph_to_acoustic = 0;
    hearken::LatticeFormOption output;
    options.Register(cli);
    cli.Add("acoustic2lm-scale", &acoustic_to_graph,
            "Add this multiple of the old acoustic costs to the graph costs.");
    cli.Add("lm2acoustic-scale", &graph_to_acoustic,
            "Add this multiple of the old graph costs to the acoustic costs.");
    output.Register(cli);
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    hearken::RequireFinite(
        {{"acoustic2lm-scale", acoustic_to_graph}, {"lm2acoustic-scale", graph_to_acoustic}});
    hearken::LatticeScale scale = options.Resolve();
    scale.acoustic_to_graph = acoustic_to_graph;
    scale.graph_to_acoustic = graph_to_acoustic;
    TransformLattices(in, out, output.form(),
                      [&](hearken::Lattice& lattice) { ScaleLattice(scale, lattice); });
  });
}
