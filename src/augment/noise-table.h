#pragma once
#include <string>

namespace hearken {

// Copies a table of audio with white noise added, `snr` dB below each recording's mean power. The
// noise depends only on the seed and the key.
void AddNoiseToTable(float snr, int seed, const std::string& audio_rspecifier,
                     const std::string& wspecifier);

}  // namespace hearken
