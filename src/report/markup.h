#pragma once
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace hearken {

// Fit for an element or a quoted attribute. Controls and invalid UTF-8 become U+FFFD.
std::string EscapeHtml(std::string_view text);

// HTML that is being written. Its tags come only from format strings, which are constants: every
// argument but a number or other Markup is escaped.
class Markup {
  template <typename T>
  static auto Safe(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      static_assert(!std::is_same_v<T, char>);
      return value;
    } else if constexpr (std::is_same_v<T, Markup>) {
      return std::string_view{value.text_};
    } else {
      return EscapeHtml(value);
    }
  }

 public:
  template <typename... Args>
  Markup& Add(fmt::format_string<decltype(Safe(std::declval<Args>()))...> format,
              const Args&... args) {
    text_ += fmt::format(format, Safe(args)...);
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace hearken
