#include "base/random.h"
#include "base/tool.h"
#include "feat/map-features.h"
#include "feat/pitch/pitch-features.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Turn the output of compute-kaldi-pitch-feats into features for a network.\n"
        "The columns come in the order of the --add- options.",
        "process-kaldi-pitch-feats --add-raw-log-pitch=true ark:raw.ark ark:pitch.ark");
    PitchFeatureOptions options;
    options.Register(cli);
    int seed = 0;
    cli.Add("srand", &seed,
            "Random seed for the noise on the delta pitch, together with the utterance's key.");
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    options.Check();

    MapFeatures(in, out, [&](const std::string& key, const Matrix& raw, std::string&) {
      return MakePitchFeatures(raw, options, DeriveSeed(seed, key));
    });
  });
}
