#include "io/json-file.h"

#include "base/error.h"
#include "io/limits.h"
#include "io/line-reader.h"

namespace hearken {

nlohmann::json ParseJson(std::string_view text) {
  CheckJsonSize(text);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read")).substr(0, 300);  // It quotes the text.
    throw Error("{}; copy the model's file again", cause.substr(cause.find("] ") + 2));
  }
}

nlohmann::json ReadJsonFile(const std::string& path) {
  std::string text;
  LineReader reader(Input::FromPath(path));
  for (int64_t line = 1; reader.Next(); line = reader.line_number()) {
    text.append(reader.line_number() - line, '\n').append(reader.line());
    if (text.size() > kLongestLine) WithContext(path, [] { RefuseExcess(kLongestLine, "bytes"); });
  }
  return WithContext(path, [&] { return ParseJson(text); });
}

}  // namespace hearken
