#include "base/tool.h"
#include "feat/energy-vad.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Mark each frame of features as voiced, 1, or not, 0, by its energy.\n"
        "Column 0 must be the log energy, as in MFCCs or in filterbanks with --use-energy.",
        "compute-vad --vad-frames-context=2 scp:feats.scp ark,scp:vad.ark,vad.scp");
    hearken::EnergyVadOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("feats-rspecifier", "vad-wspecifier");
    hearken::WriteEnergyVad(options, in, out);
  });
}
