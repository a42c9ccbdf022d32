#include "base/counted.h"
#include "base/tool.h"
#include "feat/map-features.h"
#include "feat/transform/deltas.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Append time derivatives to each feature matrix.",
                 "add-deltas --delta-order=2 scp:feats.scp ark:-");
    DeltaOptions options;
    options.Register(cli);
    int truncate = 0;
    cli.Add("truncate", &truncate,
            "Keep only this many columns before adding deltas; 0 keeps all.");
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    options.Check();
    if (truncate < 0) throw UsageError("--truncate={} must not be negative", truncate);

    MapFeatures(in, out, [&](const std::string&, const Matrix& feats, std::string&) {
      if (truncate > feats.cols()) {
        throw Error("--truncate={} is more than its {}", truncate, Counted(feats.cols(), "column"));
      }
      return AddDeltas(feats.View().Cols(0, truncate > 0 ? truncate : feats.cols()), options);
    });
  });
}
