#include "base/tool.h"
#include "feat/feature-extraction.h"
#include "feat/pitch/pitch.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Track the pitch of audio.\n"
        "A frame has the normalised cross-correlation (NCCF), near 1 where the audio is voiced,\n"
        "and the pitch in Hz. process-kaldi-pitch-feats makes them fit for a network.",
        "compute-kaldi-pitch-feats scp:wav.scp ark:- | process-kaldi-pitch-feats ark:- "
        "ark:pitch.ark");
    PitchOptions options;
    options.Register(cli);
    ExtractionOptions extraction;
    extraction.Register(cli);
    const auto [in, out] = cli.Parse("wav-rspecifier", "feats-wspecifier");

    const PitchTracker tracker(options);
    const auto track = [&](std::span<const float> samples, uint64_t, float) {
      return tracker.Compute(samples);
    };
    ExtractFeatures({{.sample_frequency = options.sample_frequency}, 0, track}, extraction, in,
                    out);
  });
}
