#include "base/counted.h"
#include "base/tool.h"
#include "feat/map-features.h"
#include "feat/transform/frames.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Keep every n-th frame of features, or repeat frames.",
                 "subsample-feats --n=3 --offset=1 scp:feats.scp ark:-");
    int n = 1;
    int offset = 0;
    cli.Add("n", &n, "Keep one frame in this many; -2 gives each frame twice, and so on.");
    cli.Add("offset", &offset, "The first frame to keep, from 0.");
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    CheckSubsampling(n, offset);

    MapFeatures(in, out, [&](const std::string&, const Matrix& feats, std::string& why_not) {
      if (feats.rows() <= offset) {
        why_not = fmt::format("--offset={} is past its {}", offset, Counted(feats.rows(), "frame"));
      }
      return SubsampleFrames(feats, n, offset);
    });
  });
}
