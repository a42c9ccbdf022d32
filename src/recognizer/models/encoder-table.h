#pragma once
#include <optional>
#include <string>

#include "audio/pcm.h"
#include "feat/feature-writer.h"
#include "matrix/open-backend.h"

namespace hearken {

struct EncoderTableOptions {
  int layer = -1;
  int channel = -1;
  std::string language;
  RawAudioOptions raw;
  FeatureWriterOptions writer;
  BackendOptions device;

  void Register(Options& options);
};

// Runs a pretrained encoder over a table of audio, with no VAD, so that there is a row for every
// frame. Recordings that give none are named and skipped.
void WriteEncoderTable(const EncoderTableOptions& options, const std::string& model,
                       const std::string& audio_rspecifier, const std::string& wspecifier);

}  // namespace hearken
