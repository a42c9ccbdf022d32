#pragma once
#include <string_view>

#include "audio/audio.h"

namespace hearken {

// The limits of audio that is read whole. `length` is the samples in each channel.
inline constexpr int64_t kLargestAudioFile = int64_t{4} << 30;
void CheckAudioSize(int64_t length, int channels, int sample_rate);

// Decodes a whole file with libsndfile. It is given memory because it cannot seek in a pipe.
Audio DecodeSoundFile(std::string_view bytes);

}  // namespace hearken
