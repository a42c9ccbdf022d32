#pragma once
#include <string>
#include <vector>

#include "io/json-file.h"

namespace hearken {

// An object in one of a model's JSON files. A key that is missing or null has its default. A value
// of the wrong type is an Error that names the file and the key.
class JsonSettings {
 public:
  // An empty path gives no settings.
  explicit JsonSettings(const std::string& path);

  const std::string& path() const { return path_; }
  bool Has(const char* key) const { return json_.contains(key) && !json_[key].is_null(); }
  bool IsNull(const char* key) const { return json_.contains(key) && json_[key].is_null(); }

  JsonSettings Object(const char* key) const;
  bool Flag(const char* key, bool otherwise) const;
  int Integer(const char* key, int otherwise) const;
  float Number(const char* key, float otherwise) const;
  // A token may also be an object with its text under "content".
  std::string Text(const char* key, const std::string& otherwise) const;
  std::vector<int> Integers(const char* key, const std::vector<int>& otherwise) const;
  std::vector<std::string> Keys() const;

  // For a value that Hearken cannot honour.
  [[noreturn]] void Refuse(const char* key, std::string_view supported) const;

 private:
  JsonSettings(std::string path, nlohmann::json json);

  std::string path_;
  nlohmann::json json_;
};

}  // namespace hearken
