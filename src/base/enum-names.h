#pragma once
#include <concepts>
#include <string_view>
#include <type_traits>

namespace hearken {

// An enum that users type or files store. Beside it stands a function that lists its names, in the
// order of its values from 0:
//
//   constexpr std::string_view EnumNames(UseGpu) { return "yes no optional"; }
template <typename Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
  { EnumNames(value) } -> std::same_as<std::string_view>;
};

std::string_view NameAt(std::string_view names, int index);
// Ignores letter case. Throws UsageError, which names `what` and lists the names.
int FindName(std::string_view names, std::string_view text, std::string_view what);

template <NamedEnum Enum>
std::string_view EnumName(Enum value) {
  return NameAt(EnumNames(value), static_cast<int>(value));
}

template <NamedEnum Enum>
Enum ParseEnum(std::string_view text, std::string_view what) {
  return static_cast<Enum>(FindName(EnumNames(Enum()), text, what));
}

}  // namespace hearken
