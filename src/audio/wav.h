#pragma once
#include <optional>

#include "audio/audio.h"
#include "io/input.h"
#include "io/output.h"

namespace hearken {

// The RIFF container is parsed here rather than by libsndfile, because a WAV in an archive must
// be read to its end and no further, and one that was written to a pipe has false sizes.

// Whether a RIFF WAVE header comes next. Consumes nothing.
bool StartsWav(Input& input);

Audio ReadWav(Input& input);

// In seconds, if `input` is a file of uncompressed WAV that is as long as its header says.
// Consumes nothing.
std::optional<double> PeekWavDuration(Input& input);

// As 16-bit PCM, rounded and clipped.
void WriteWav(Output& output, const Audio& audio);

}  // namespace hearken
