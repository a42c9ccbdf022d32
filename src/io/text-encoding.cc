#include "io/text-encoding.h"

#include <string>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

void AppendUtf8(char32_t code, std::string& text) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = more == 0 ? 0 : 0xFF80 >> more;
  text += static_cast<char>(lead | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

// `character` is one whole valid character of two bytes or more.
char32_t CodeOf(std::string_view character) {
  char32_t code = character[0] & 0x7F >> character.size();
  for (const char c : character.substr(1)) code = code << 6 | (c & 0x3F);
  return code;
}

class Utf16Source : public ByteSource {
 public:
  Utf16Source(Input encoded, ByteOrder order) : encoded_(std::move(encoded)), order_(order) {}

  size_t ReadSome(void* data, size_t size) override {
    while (decoded_.size() < size && encoded_.Peek() != Input::kEnd) {
      AppendUtf8(ReadCharacter(), decoded_);
    }
    const size_t count = decoded_.copy(static_cast<char*>(data), size);
    decoded_.erase(0, count);
    return count;
  }

  bool IsCheckedAtEnd() const override { return true; }

 private:
  Error Damaged() const {
    return Error("the UTF-16 text of {} is damaged or cut short; save it again as UTF-8",
                 encoded_.name());
  }

  char32_t ReadUnit() {
    const int first = encoded_.Get();
    const int second = encoded_.Get();
    if (second == Input::kEnd) throw Damaged();
    return order_ == ByteOrder::kBigEndian ? first << 8 | second : second << 8 | first;
  }

  char32_t ReadCharacter() {
    const char32_t high = ReadUnit();
    if (high < 0xD800 || high > 0xDFFF) return high;
    const char32_t low = ReadUnit();
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) throw Damaged();
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
  }

  Input encoded_;
  ByteOrder order_;
  std::string decoded_;
};

}  // namespace

std::optional<ByteOrder> DetectUtf16(std::string_view start) {
  if (start.starts_with("\xFF\xFE")) return ByteOrder::kLittleEndian;
  if (start.starts_with("\xFE\xFF")) return ByteOrder::kBigEndian;
  if (start.size() < 4) return std::nullopt;
  const auto zeros_at = [&](int i) {
    return start[i] == 0 && start[i + 2] == 0 && start[1 - i] != 0 && start[3 - i] != 0;
  };
  if (zeros_at(1)) return ByteOrder::kLittleEndian;
  if (zeros_at(0)) return ByteOrder::kBigEndian;
  return std::nullopt;
}

std::unique_ptr<ByteSource> DecodeUtf16(Input encoded, ByteOrder order) {
  return std::make_unique<Utf16Source>(std::move(encoded), order);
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
