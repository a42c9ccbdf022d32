#include "report/markup.h"

#include "base/strings.h"

namespace hearken {

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const int length = Utf8CharacterLength(text);
    const char first = text[0];
    if (length == 0 || (length == 1 && (first < ' ' || first == 0x7F))) {
      escaped += "\uFFFD";
    } else if (std::string_view("&<>\"'").find(first) != std::string_view::npos) {
      escaped += fmt::format("&#{:d};", first);
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(std::max(length, 1));
  }
  return escaped;
}

}  // namespace hearken
