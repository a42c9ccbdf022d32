#include "base/tool.h"
#include "feat/transform/sliding-cmvn.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Normalise the mean, and optionally the variance, of features in a moving window.",
                 "apply-cmvn-sliding --center=true --cmn-window=300 scp:feats.scp ark:-");
    SlidingCmvnOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    if (options.center && cli.WasSet("min-cmn-window")) {
      LogWarning("--min-cmn-window has no effect with --center");
    }
    ApplySlidingCmvnToTable(options, in, out);
  });
}
