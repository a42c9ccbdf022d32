#include <functional>

#include "base/tool.h"
#include "feat/feature-extraction.h"
#include "feat/foreign-features.h"
#include "feat/spectral/fbank.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Compute log mel filterbank features from audio.\n"
        "Reads WAV, FLAC, SPHERE, MP3 and other audio or video from files or commands, or an "
        "archive of WAVs.",
        "compute-fbank-feats --num-mel-bins=40 scp:wav.scp ark,scp:fbank.ark,feats.scp");
    FbankOptions options;
    options.Register(cli);
    ExtractionOptions extraction;
    extraction.RegisterForMel(cli);
    const auto [in, out] = cli.Parse("wav-rspecifier", "feats-wspecifier");

    const Fbank fbank(options);
    const uint16_t htk_kind = HtkFeatures::KindOf(HtkFeatures::kFbank, options.use_energy);
    ExtractFeatures({options.frame, htk_kind, std::bind_front(&Fbank::Compute, &fbank)}, extraction,
                    in, out);
  });
}
