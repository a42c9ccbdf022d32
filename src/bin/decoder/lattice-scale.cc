#include "base/tool.h"
#include "decoder/lattice-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Scale the acoustic and graph costs of lattices.",
                 "lattice-scale --acoustic-scale=7 --ascale-factor=0.1 ark:lat.ark ark:scaled.ark");
    hearken::LatticeScale scale;
    double factor = 1;
    double inverse = 1;
    hearken::LatticeFormOption output;
    cli.Add("acoustic-scale", &scale.acoustic, "Multiplies the acoustic costs.");
    cli.Add("ascale-factor", &factor, "Multiplies them too, so that scripts can sweep integers.");
    cli.Add("inv-acoustic-scale", &inverse, "Divides them, in place of --acoustic-scale.");
    cli.Add("lm-scale", &scale.graph, "Multiplies the graph costs.");
    cli.Add("acoustic2lm-scale", &scale.acoustic_to_graph,
            "Add this multiple of the old acoustic costs to the graph costs.");
    cli.Add("lm2acoustic-scale", &scale.graph_to_acoustic,
            "Add this multiple of the old graph costs to the acoustic costs.");
    output.Register(cli);
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    if (inverse == 0 || (inverse != 1 && scale.acoustic != 1)) {
      throw hearken::UsageError("--inv-acoustic-scale cannot be 0, or go with --acoustic-scale");
    }
    hearken::RequireFinite({{"acoustic-scale", scale.acoustic},
                            {"ascale-factor", factor},
                            {"inv-acoustic-scale", inverse},
                            {"lm-scale", scale.graph},
                            {"acoustic2lm-scale", scale.acoustic_to_graph},
                            {"lm2acoustic-scale", scale.graph_to_acoustic}});
    scale.acoustic *= factor / inverse;
    TransformLattices(in, out, output.form(),
                      [&](hearken::Lattice& lattice) { ScaleLattice(scale, lattice); });
  });
}
