#pragma once
#include <memory>

#include "audio/audio-decoder.h"
#include "audio/file-range.h"

namespace hearken {

// Decodes the default audio track of compressed audio or video. FFmpeg sees only these bytes: it
// can open no other file and no URL. Null if it does not know the format.
std::unique_ptr<AudioDecoder> OpenWithFfmpeg(FileRange file);

}  // namespace hearken
