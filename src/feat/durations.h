#pragma once
#include <string>

namespace hearken {

// Writes the seconds that each recording lasts. Unless `always_decode` is set, a WAV file whose
// size bears out its header is not read any further.
void WriteDurations(const std::string& audio_rspecifier, const std::string& wspecifier,
                    bool always_decode);

}  // namespace hearken
