#pragma once
#include <string_view>

#include "feat/audio.h"

namespace hearken {

// Decodes a whole file with libsndfile. It is given memory because it cannot seek in a pipe.
Audio DecodeSoundFile(std::string_view bytes);

}  // namespace hearken
