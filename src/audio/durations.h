#pragma once
#include <string>

#include "audio/pcm.h"

namespace hearken {

// Writes the seconds that each recording lasts. Unless `always_decode` is set, the samples of an
// uncompressed WAV file are counted without being read.
void WriteDurations(const std::string& audio_rspecifier, const std::string& wspecifier,
                    const RawAudioOptions& raw, bool always_decode);

}  // namespace hearken
