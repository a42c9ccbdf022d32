#include "model/pretrained/json-settings.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

bool IsInteger(const nlohmann::json& value) {
  return value.is_number() && std::abs(value.get<double>()) < 1e9 &&
         value.get<double>() == std::round(value.get<double>());
}

}  // namespace

JsonSettings::JsonSettings(const std::string& path)
    : JsonSettings(path, path.empty() ? nlohmann::json::object() : ReadJsonFile(path)) {}

JsonSettings::JsonSettings(std::string path, nlohmann::json json)
    : path_(std::move(path)), json_(std::move(json)) {
  if (!json_.is_object()) throw Error("{} does not hold a JSON object; copy it again", path_);
  // Copying or printing a value recurses.
  constexpr int kDeepest = 32;
  std::vector<std::pair<const nlohmann::json*, int>> open{{&json_, 0}};
  while (!open.empty()) {
    const auto [value, depth] = open.back();
    open.pop_back();
    if (depth > kDeepest) throw Error("{} is nested over {} deep; copy it again", path_, kDeepest);
    if (!value->is_structured()) continue;
    for (const nlohmann::json& part : *value) open.emplace_back(&part, depth + 1);
  }
}

void JsonSettings::Refuse(const char* key, std::string_view supported) const {
  throw Error("{}: {} is {}, but Hearken supports only {}", path_, Printable(key),
              Has(key) ? Printable(json_[key].dump()) : "not given", supported);
}

JsonSettings JsonSettings::Object(const char* key) const {
  if (Has(key) && !json_[key].is_object()) Refuse(key, "an object");
  return {path_, Has(key) ? json_[key] : nlohmann::json::object()};
}

bool JsonSettings::Flag(const char* key, bool otherwise) const {
  if (Has(key) && !json_[key].is_boolean()) Refuse(key, "true or false");
  return Has(key) ? json_[key].get<bool>() : otherwise;
}

int JsonSettings::Integer(const char* key, int otherwise) const {
  if (Has(key) && !IsInteger(json_[key])) Refuse(key, "a whole number");
  return Has(key) ? json_[key].get<int>() : otherwise;
}

float JsonSettings::Number(const char* key, float otherwise) const {
  if (Has(key) && !(json_[key].is_number() && std::abs(json_[key].get<double>()) < 1e30))
    Refuse(key, "a number");
  return Has(key) ? json_[key].get<float>() : otherwise;
}

std::string JsonSettings::Text(const char* key, const std::string& otherwise) const {
  if (!Has(key)) return otherwise;
  const nlohmann::json& value = json_[key].contains("content") ? json_[key]["content"] : json_[key];
  if (!value.is_string()) Refuse(key, "text");
  return value.get<std::string>();
}

std::vector<int> JsonSettings::Integers(const char* key, const std::vector<int>& otherwise) const {
  if (!Has(key)) return otherwise;
  if (!json_[key].is_array() || !std::ranges::all_of(json_[key], IsInteger))
    Refuse(key, "a list of whole numbers");
  return json_[key].get<std::vector<int>>();
}

std::vector<std::string> JsonSettings::Keys() const {
  std::vector<std::string> keys;
  for (const auto& item : json_.items()) keys.push_back(item.key());
  return keys;
}

}  // namespace hearken
