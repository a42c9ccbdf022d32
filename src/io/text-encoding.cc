#include "io/text-encoding.h"

#include <string>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

// `character` is one whole valid character of two bytes or more.
char32_t CodeOf(std::string_view character) {
  char32_t code = character[0] & 0x7F >> character.size();
  for (const char c : character.substr(1)) code = code << 6 | (c & 0x3F);
  return code;
}

class Utf16Source : public ByteSource {
 public:
  Utf16Source(Input encoded, Utf16 encoding) : encoded_(std::move(encoded)), encoding_(encoding) {}

  size_t ReadSome(void* data, size_t size) override {
    if (decoded_.empty() && encoded_.Peek() != Input::kEnd) {
      encoded_.Skip(encoding_.Convert(encoded_.PeekBytes(4096), decoded_));
      if (decoded_.empty()) {
        throw Error("the UTF-16 text of {} is damaged or cut short; save it again as UTF-8",
                    encoded_.name());
      }
    }
    const size_t count = decoded_.copy(static_cast<char*>(data), size);
    decoded_.erase(0, count);
    return count;
  }

  bool IsCheckedAtEnd() const override { return true; }

 private:
  Input encoded_;
  Utf16 encoding_;
  std::string decoded_;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeUtf16(Input encoded, Utf16 encoding) {
  return std::make_unique<Utf16Source>(std::move(encoded), encoding);
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

void RequireUtf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    if (static_cast<signed char>(text[i]) > 0) {
      ++i;
      continue;
    }
    const int length = Utf8CharacterLength(text.substr(i));
    if (length > 1) {
      i += length;
    } else if (text.find('\0') != std::string_view::npos) {
      throw Error("found binary data where text was expected; check that this is the right file");
    } else {
      throw Error("the text is not UTF-8 at '{}'; convert the file with iconv -f ENCODING -t UTF-8",
                  Printable(text.substr(i, 12)));
    }
  }
}

std::optional<char32_t> FindUnicodeSpace(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  if (bits < 0x80) return std::nullopt;
  while (!text.empty()) {
    const int length = Utf8CharacterLength(text);
    const char32_t code = length > 1 ? CodeOf(text.substr(0, length)) : 0;
    if (code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200B) ||
        code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000 ||
        code == 0xFEFF) {
      return code;
    }
    text.remove_prefix(length > 1 ? length : 1);
  }
  return std::nullopt;
}

}  // namespace hearken
