#include "io/text-encoding.h"

#include <string>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

class DecodedSource : public ByteSource {
 public:
  DecodedSource(Input encoded, TextDecoder decoder)
      : encoded_(std::move(encoded)), decoder_(std::move(decoder)) {}

  size_t ReadSome(void* data, size_t size) override {
    if (decoded_.empty() && encoded_.Peek() != Input::kEnd) {
      encoded_.Skip(decoder_.Convert(encoded_.PeekBytes(4096), decoded_));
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
  TextDecoder decoder_;
  std::string decoded_;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeText(Input encoded, TextDecoder decoder) {
  return std::make_unique<DecodedSource>(std::move(encoded), std::move(decoder));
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
      throw Error(
          "the text is not UTF-8: it has zero bytes, as binary data and UTF-16 without a "
          "byte-order mark do; check that this is the right file, or convert it with iconv -f "
          "ENCODING -t UTF-8");
    } else {
      throw Error("the text is not UTF-8 at '{}'; convert the file with iconv -f ENCODING -t UTF-8",
                  Printable(text.substr(i, 12)));
    }
  }
}

}  // namespace hearken
