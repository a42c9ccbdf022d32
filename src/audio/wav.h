#pragma once
#include <memory>

#include "audio/audio-decoder.h"
#include "io/input.h"
#include "io/output.h"

namespace hearken {

// `input` starts a WAV, and must outlive the decoder. Only a compressed one needs a library.
std::unique_ptr<AudioDecoder> OpenWav(Input& input);

// As 16-bit PCM, rounded and clipped.
void WriteWav(Output& output, const Audio& audio);

}  // namespace hearken
