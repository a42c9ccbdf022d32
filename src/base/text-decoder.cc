#include "base/text-decoder.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "base/error.h"

namespace hearken {

TextDecoder::TextDecoder(const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    throw Error("iconv cannot read {}: {}; save the file as UTF-8", encoding, SystemMessage(errno));
  }
  iconv_ = std::shared_ptr<void>(opened, iconv_close);
}

std::optional<TextDecoder> TextDecoder::ForMark(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv)) return TextDecoder("UTF-32LE");
  if (start.starts_with("\0\0\xFE\xFF"sv)) return TextDecoder("UTF-32BE");
  if (start.starts_with("\xFF\xFE")) return TextDecoder("UTF-16LE");
  if (start.starts_with("\xFE\xFF")) return TextDecoder("UTF-16BE");
  return std::nullopt;
}

size_t TextDecoder::Convert(std::string_view bytes, std::string& utf8) const {
  char* in = const_cast<char*>(bytes.data());
  size_t unread = bytes.size();
  size_t room = 2 * bytes.size();
  utf8.resize(utf8.size() + room);
  char* out = utf8.data() + utf8.size() - room;
  iconv(iconv_.get(), &in, &unread, &out, &room);
  utf8.resize(utf8.size() - room);
  return bytes.size() - unread;
}

}  // namespace hearken
