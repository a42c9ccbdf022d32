#include "base/strings.h"
#include "base/tool.h"
#include "io/data-dir-split.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Split a data directory for parallel jobs, into <data-dir>/split<n>/1 to <n>.\n"
        "Speakers are kept whole, unless there are fewer of them than jobs.",
        "split-data-dir data/test 8");
    bool per_utterance = false;
    cli.Add("per-utt", &per_utterance, "Make the parts even, and let them divide a speaker.");
    const auto [path, count_text] = cli.Parse("data-dir", "n");
    const int count = hearken::ParseNumber<int>(count_text).value_or(0);
    if (count < 1) {
      throw hearken::UsageError("the number of jobs must be 1 or more, not '{}'", count_text);
    }

    const auto dir = hearken::DataDir::Read(path);
    int job = 0;
    for (const hearken::DataDir& part : hearken::SplitDataDir(dir, count, per_utterance)) {
      part.Write(dir.PathOf(fmt::format("split{}/{}", count, ++job)));
    }
  });
}
