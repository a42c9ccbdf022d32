#pragma once
#include <string>

#include "audio/audio.h"

namespace hearken {

// A whole recording, by extended file name. Throws if it has no samples, or holds NaN.
Audio ReadAudioFile(const std::string& name);

// Copies a table to a table, or one recording to a file, as 16-bit WAV.
void CopyAudio(const std::string& in, const std::string& out);

}  // namespace hearken
