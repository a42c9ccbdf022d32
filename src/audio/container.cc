#include "audio/container.h"

#include <algorithm>
#include <cstdint>

namespace hearken {
namespace {

// Whether whole pages lead to one that is marked as the end of its stream (RFC 3533).
bool OggIsWhole(const ByteReader& read, size_t file_size) {
  constexpr size_t kHeaderBytes = 27;
  constexpr int kEndOfStream = 4;
  bool ended = false;
  for (size_t offset = 0;;) {
    const std::string page = read(offset, kHeaderBytes + UINT8_MAX);
    if (!page.starts_with("OggS") || page.size() < kHeaderBytes) return ended;
    const uint8_t segments = page[kHeaderBytes - 1];
    offset += kHeaderBytes + segments;
    for (const uint8_t size : page.substr(kHeaderBytes, segments)) offset += size;
    if (offset > file_size) return false;
    ended = (page[5] & kEndOfStream) != 0;
  }
}

}  // namespace

bool ContainerIsCutShort(const ByteReader& read, size_t file_size) {
  const std::string magic = read(0, 4);
  if (magic == "OggS") return !OggIsWhole(read, file_size);
  if (magic != "RIFF" && magic != "RIFX" && magic != "FORM") return false;
  std::string field = read(4, 4);
  if (magic == "RIFF") std::ranges::reverse(field);
  size_t size = 0;
  for (const uint8_t byte : field) size = size << 8 | byte;
  constexpr size_t kLeastPlaceholder = 0x7F000000;
  // Some writers of WAV count the first 8 bytes too.
  return size < kLeastPlaceholder && size + (magic == "RIFF" ? 0 : 8) > file_size;
}

}  // namespace hearken
