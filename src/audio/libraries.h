#pragma once
#include "base/late-library.h"

// The audio libraries, which are loaded on demand. tools/install/deb.sh names them too.
namespace hearken {

inline constexpr LateLibrary kSndfile{"libsndfile.so.1", "decoding audio"};
inline constexpr LateLibrary kSoxr{"libsoxr.so.0", "resampling"};

// libavformat, in the version of the headers. It brings libavcodec and libavutil.
extern const LateLibrary kFfmpeg;

}  // namespace hearken
