#pragma once
#include <memory>

#include "audio/audio-decoder.h"
#include "audio/pcm.h"
#include "io/input.h"
#include "io/output.h"

namespace hearken {

// `input` starts a WAV, and must outlive the decoder. Only a compressed one needs a library.
std::unique_ptr<AudioDecoder> OpenWav(Input& input);

// The body of a "fmt " chunk, of at least 16 bytes. Nothing if the samples are compressed.
std::optional<PcmFormat> ParseWavFormat(const std::string& chunk);

// As 16-bit PCM, rounded and clipped.
void WriteWav(Output& output, const Audio& audio);

}  // namespace hearken
