#pragma once
#include "base/late-library.h"

namespace hearken {

// These are loaded only for a download. tools/install/deb.sh names them too.
inline constexpr LateLibrary kCurl{"libcurl.so.4", "downloading a model"};
extern const LateLibrary kCrypto;  // OpenSSL's, in the version of the headers.

}  // namespace hearken
