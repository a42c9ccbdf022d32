#include "base/tool.h"
#include "datadir/data-dir-subset.h"
#include "datadir/selection.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Split a data directory for parallel jobs, into <data-dir>/split<n>/1 to <n>.\n"
        "Speakers are kept whole, unless there are fewer of them than jobs. Files that are\n"
        "up to date are not touched.",
        "split-data-dir data/test 8");
    bool per_utterance = false;
    cli.Add("per-utt", &per_utterance,
            "Split by utterance: the parts are even, but a speaker may be in several.");
    const auto [path, count] = cli.Parse("data-dir", "n");
    hearken::SplitDataDir(path, hearken::ParseCount(count, "the number of jobs"), per_utterance);
  });
}
