#pragma once
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

namespace hearken {

using Json = nlohmann::ordered_json;

inline constexpr const char* kJsonType = "application/json";

// Bytes that are not UTF-8 become U+FFFD.
inline std::string ToText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline double Thousandths(double value) { return std::round(value * 1e3) / 1e3; }

}  // namespace hearken
