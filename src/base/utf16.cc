#include "base/utf16.h"

#include <cstdint>

namespace hearken {
namespace {

void AppendUtf8(char32_t code, std::string& text) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = more == 0 ? 0 : 0xFF80 >> more;
  text += static_cast<char>(lead | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

}  // namespace

std::optional<Utf16> Utf16::Detect(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return Utf16(false);
  if (start.starts_with("\xFE\xFF")) return Utf16(true);
  if (start.size() < 4) return std::nullopt;
  const auto zeros_at = [&](int i) {
    return start[i] == 0 && start[i + 2] == 0 && start[1 - i] != 0 && start[3 - i] != 0;
  };
  if (zeros_at(1)) return Utf16(false);
  if (zeros_at(0)) return Utf16(true);
  return std::nullopt;
}

size_t Utf16::Convert(std::string_view bytes, std::string& utf8) const {
  const auto unit_at = [&](size_t i) -> char32_t {
    const uint8_t first = bytes[i];
    const uint8_t second = bytes[i + 1];
    return big_endian_ ? first << 8 | second : second << 8 | first;
  };
  size_t done = 0;
  for (; done + 2 <= bytes.size(); done += 2) {
    char32_t code = unit_at(done);
    if (code >= 0xD800 && code <= 0xDFFF) {
      const char32_t low = done + 4 <= bytes.size() ? unit_at(done + 2) : 0;
      if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF) break;
      code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
      done += 2;
    }
    AppendUtf8(code, utf8);
  }
  return done;
}

}  // namespace hearken
