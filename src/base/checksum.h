#pragma once
#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace hearken {

// The CRC-32 of gzip and PNG. `before` is that of the bytes that came before these.
inline uint32_t Crc32(std::string_view bytes, uint32_t before = 0) {
  if (bytes.empty()) return before;
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace hearken
