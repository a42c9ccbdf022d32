#include <functional>

#include "base/tool.h"
#include "feat/feature-extraction.h"
#include "feat/foreign-features.h"
#include "feat/spectral/cepstra.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Compute perceptual linear prediction cepstra from audio.",
                 "compute-plp-feats scp:wav.scp ark,scp:plp.ark,feats.scp");
    CepstrumOptions options(CepstrumOptions::Kind::kPlp);
    options.Register(cli);
    ExtractionOptions extraction;
    extraction.RegisterForMel(cli);
    const auto [in, out] = cli.Parse("wav-rspecifier", "feats-wspecifier");

    const Cepstra cepstra(options);
    // As in Kaldi, even with --use-energy.
    const uint16_t htk_kind = HtkFeatures::kPlp | HtkFeatures::kHasZerothCepstrum;
    ExtractFeatures({options.fbank.frame, htk_kind, std::bind_front(&Cepstra::Compute, &cepstra)},
                    extraction, in, out);
  });
}
