#pragma once
#include <cstddef>
#include <functional>
#include <string>

namespace hearken {

// Up to `size` bytes of a file, from `offset`.
using ByteReader = std::function<std::string(size_t offset, size_t size)>;

// Whether a WAV, AIFF or Ogg file ends before it should. libsndfile takes these to be as long as
// the file is, without a word.
bool ContainerIsCutShort(const ByteReader& read, size_t file_size);

}  // namespace hearken
