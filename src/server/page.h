#pragma once
#include <string_view>

namespace hearken {

// The server's one page: live captions from the microphone, and a place to drop a file.
extern const std::string_view kPage;

}  // namespace hearken
