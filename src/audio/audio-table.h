#pragma once
#include <string_view>

#include "audio/audio-reader.h"
#include "table/codec.h"

// Audio as a value of Kaldi's tables.
namespace hearken {

// Reads a whole recording with an AudioReader. Writes 16-bit WAV.
HEARKEN_DECLARE_CODEC(Audio);

// For a file that is cut short, which is used as far as it goes.
void WarnCutShort(std::string_view key, int64_t samples);

}  // namespace hearken
