#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

// Turns UTF-16 or UTF-32 into UTF-8, with iconv.
class TextDecoder {
 public:
  // Goes by the byte-order mark among a file's first four bytes. Nothing if there is none.
  static std::optional<TextDecoder> ForMark(std::string_view start);

  // Appends the leading whole characters of `bytes` to `utf8`, and returns the bytes they took.
  size_t Convert(std::string_view bytes, std::string& utf8) const;

 private:
  explicit TextDecoder(const char* encoding);

  std::shared_ptr<void> iconv_;
};

}  // namespace hearken
