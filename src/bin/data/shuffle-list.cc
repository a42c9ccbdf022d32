#include "base/tool.h"
#include "datadir/line-list.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the lines of a file in a random order.",
                 "shuffle-list --srand=777 data/train/feats.scp");
    cli.AcceptScriptOptions();
    int64_t seed = 0;
    cli.Add("srand", &seed, "Random seed; the same seed gives the same order.");
    const auto [in] = cli.Parse("[list]");

    const auto list = hearken::LineList::Read(in);
    list.Write(hearken::ShuffledIndices(list.lines.size(), seed), "-");
  });
}
