#pragma once
#include <memory>

#include "audio/audio-decoder.h"
#include "audio/file-range.h"

namespace hearken {

// Null if libsndfile does not know the format, or it is one that FFmpeg reads better.
std::unique_ptr<AudioDecoder> OpenWithSndfile(FileRange file, bool takes_mp3);

}  // namespace hearken
