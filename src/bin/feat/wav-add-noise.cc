#include "augment/noise-table.h"
#include "base/tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Add white noise to audio, and write 16-bit WAV.",
                 "wav-add-noise --snr=10 scp:wav.scp ark:noisy.ark");
    float snr = 10;
    int seed = 1;
    cli.Add("snr", &snr, "Signal-to-noise ratio in dB, against each recording's mean power.");
    cli.Add("seed", &seed, "Random seed for the noise, together with the recording's key.");
    const auto [in, out] = cli.Parse("wav-rspecifier", "wav-wspecifier");
    hearken::AddNoiseToTable(snr, seed, in, out);
  });
}
