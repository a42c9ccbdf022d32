#include "base/tool.h"
#include "datadir/data-dir-check.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Sort and clean a data directory, and keep only the utterances that every file has.\n"
        "It derives spk2utt, and saves the old files in <data-dir>/.backup.",
        "fix-data-dir data/train");
    const auto [dir] = cli.Parse("data-dir");
    hearken::FixDataDir(dir);
  });
}
