#include "base/tool.h"
#include "feat/map-features.h"
#include "feat/transform/columns.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Keep some columns of features, in the order given.\n"
        "Columns count from 0. A range includes both ends, and may run backwards.",
        "select-feats 0,24-22,3-12 scp:feats.scp ark:-");
    const auto [selection, in, out] =
        cli.Parse("selection", "feats-rspecifier", "feats-wspecifier");
    const std::vector<int> columns = ParseColumns(selection);

    MapFeatures(in, out, [&](const std::string&, const Matrix& feats, std::string&) {
      return SelectColumns(feats, columns);
    });
  });
}
