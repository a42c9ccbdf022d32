#include <functional>

#include "base/tool.h"
#include "feat/feature-extraction.h"
#include "feat/foreign-features.h"
#include "feat/spectral/cepstra.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Compute mel-frequency cepstral coefficients from audio.",
                 "compute-mfcc-feats scp:wav.scp ark,scp:mfcc.ark,feats.scp");
    CepstrumOptions options(CepstrumOptions::Kind::kMfcc);
    options.Register(cli);
    ExtractionOptions extraction;
    extraction.RegisterForMel(cli);
    const auto [in, out] = cli.Parse("wav-rspecifier", "feats-wspecifier");

    const Cepstra cepstra(options);
    const uint16_t htk_kind = HtkFeatures::KindOf(HtkFeatures::kMfcc, options.use_energy);
    ExtractFeatures({options.fbank.frame, htk_kind, std::bind_front(&Cepstra::Compute, &cepstra)},
                    extraction, in, out);
  });
}
