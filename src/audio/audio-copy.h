#pragma once
#include <functional>
#include <string>

#include "audio/audio.h"

namespace hearken {

// A whole recording, by extended file name. Throws if it has no samples, or holds NaN.
Audio ReadAudioFile(const std::string& name);

// Copies a table to a table, or one recording to a file, as 16-bit WAV.
void CopyAudio(const std::string& in, const std::string& out);

// Streams a table of audio through `change`. Recordings that are empty or hold NaN are named and
// skipped.
void MapAudio(const std::string& in, const std::string& out,
              const std::function<void(const std::string& key, Audio& audio)>& change);

}  // namespace hearken
