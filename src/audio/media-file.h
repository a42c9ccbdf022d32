#pragma once
#include <memory>

#include "audio/audio-decoder.h"
#include "audio/file-range.h"

namespace hearken {

// Chooses a library by the file's content: libsndfile for FLAC, SPHERE, AIFF and other containers
// of PCM, and FFmpeg for the rest. Chained Ogg streams and joined FLAC files are read one after
// the other. Throws Error if neither knows the format.
std::unique_ptr<AudioDecoder> OpenMediaFile(FileRange file);

}  // namespace hearken
