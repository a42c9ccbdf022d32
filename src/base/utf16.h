#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

// Windows programs save text in this encoding.
class Utf16 {
 public:
  // Judges by a file's first four bytes: a byte-order mark, or two ASCII characters.
  static std::optional<Utf16> Detect(std::string_view start);

  // Appends the leading whole characters of `bytes` to `utf8`, and returns the bytes they took.
  size_t Convert(std::string_view bytes, std::string& utf8) const;

 private:
  explicit Utf16(bool big_endian) : big_endian_(big_endian) {}

  bool big_endian_;
};

}  // namespace hearken
