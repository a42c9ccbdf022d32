#include "base/tally.h"
#include "base/tool.h"
#include "lattice/lattice-io.h"
#include "lattice/rescore.h"
#include "table/table.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Replace the language model costs of lattices by those of a larger ARPA model.\n"
        "The graph holds the model that made the lattices, whose graph costs must be unscaled.\n"
        "Memory holds all the lattices, but only those n-grams that they can use.",
        "lattice-rescore small.graph big.arpa.gz ark:lat.ark ark:rescored.ark");
    const auto [graph_name, arpa_name, in, out] =
        cli.Parse("compact-graph", "arpa", "lattice-rspecifier", "lattice-wspecifier");

    const CompactGraph graph(graph_name);
    LineReader arpa(arpa_name);
    TableWriter<Lattice> writer(out);
    std::vector<std::string> keys;
    std::vector<Lattice> lattices;
    for (auto& [key, lattice] : TableReader<Lattice>(in)) {
      keys.push_back(key);
      lattices.push_back(std::move(lattice));
    }
    Tally tally("lattice");
    tally.Done(std::ssize(keys));
    tally.RequireSome();
    RescoreLattices(graph, arpa, lattices);
    for (size_t i = 0; i < keys.size(); ++i) writer.Write(keys[i], lattices[i]);
    tally.Finish(writer);
  });
}
