#include "base/tool.h"
#include "datadir/data-dir-check.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Check a data directory, and list its problems by file and line.\n"
        "Any sort order is valid, and spk2utt is optional.",
        "validate-data-dir --no-feats data/train");
    hearken::DataDirCheckOptions options;
    options.Register(cli);
    const auto [dir] = cli.Parse("data-dir");
    hearken::ValidateDataDir(dir, options);
    hearken::LogInfo("{} is valid", dir);
  });
}
