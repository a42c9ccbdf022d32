#include "base/tool.h"
#include "lattice/lattice-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Add a penalty to the graph cost of each word in lattices.",
                 "lattice-add-penalty --word-ins-penalty=0.5 ark:lat.ark ark:penalised.ark");
    double penalty = 0;
    cli.Add("word-ins-penalty", &penalty, "Cost of a word, in nats; above 0 favours fewer words.");
    const auto [in, out] = cli.Parse("lattice-rspecifier", "lattice-wspecifier");

    hearken::RequireFinite({{"word-ins-penalty", penalty}});
    TransformLattices(in, out, hearken::LatticeForm::kCompact, [&](hearken::Lattice& lattice) {
      ScaleLattice({.word_penalty = penalty}, lattice);
    });
  });
}
