#pragma once
#include <span>
#include <string>

#include "base/tally.h"
#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"
#include "model/acoustic-model.h"
#include "report/page.h"

namespace hearken {

struct ReportOptions {
  std::string title;
  std::string experiment;  // Where net-train or Eesen's scripts wrote. Empty for no curves.
  int worst = 20;
  int spectrograms = 3;
  double audio_seconds = 180;
  double condition_seconds = 300;
  AudioInputOptions input;
  BackendOptions device;
  DecoderSettings decoder = ModelDecoderSettings();  // With the weights to use, and no hotwords.

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Decodes each utterance as hearken transcribe would, and gathers all that FormatPage shows.
// `tally` names the utterances that cannot be used, which may be all.
ReportFindings EvaluateModel(const ReportOptions& options, const AcousticModel& model,
                             Backend& backend, const GraphDirectory& graph,
                             std::span<const CorpusUtterance> utterances, Tally& tally);

}  // namespace hearken
