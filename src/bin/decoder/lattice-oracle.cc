#include "base/tool.h"
#include "lattice/oracle-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Find each lattice's path with the fewest word errors, and log the oracle error rate.\n"
        "References and results are ids of words.txt. Of equally good paths it takes the cheapest.",
        "lattice-oracle ark:lat.1.gz 'ark:sym2int -f 2- words.txt text |' ark,t:oracle.int");
    hearken::OracleOptions options;
    options.Register(cli);
    const auto [lattices, references, words, errors] = cli.Parse(
        "lattice-rspecifier", "ref-rspecifier", "words-wspecifier", "[errors-wspecifier]");
    hearken::WriteOraclePaths(options, lattices, references, words, errors);
  });
}
