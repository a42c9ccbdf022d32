#include "base/tool.h"
#include "feat/map-features.h"
#include "feat/transform/frames.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Join each frame of features with its neighbours.",
                 "splice-feats --left-context=1 --right-context=1 scp:feats.scp ark:-");
    int left = 4;
    int right = 4;
    cli.Add("left-context", &left, "Earlier frames to put before each frame.");
    cli.Add("right-context", &right, "Later frames to put after each frame.");
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    CheckSpliceContext(left, right);

    MapFeatures(in, out, [&](const std::string&, const Matrix& feats, std::string&) {
      return SpliceFrames(feats, left, right);
    });
  });
}
