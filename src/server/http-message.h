#pragma once
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace hearken {

struct ServerRequest {
  std::string method;
  std::string path;
  std::string query;                                        // As it was sent, without the "?".
  std::map<std::string, std::string, std::less<>> headers;  // By their names in lower case.
  std::string body = {};

  // Empty if there is none.
  std::string_view Header(std::string_view name) const;
  std::string Parameter(std::string_view name) const;
};

struct ServerResponse {
  int status = 200;
  std::string content_type = {};
  std::string body = {};
  std::vector<std::pair<std::string, std::string>> headers = {};
};

// An Error with the status of its response. Any other Error is a bad request.
class HttpError : public Error {
 public:
  template <typename... Args>
  HttpError(int status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

// In the form of OpenAI's errors.
ServerResponse ErrorResponse(const std::exception& error);

// A field of a multipart/form-data body, whose bytes it points to.
struct FormField {
  std::string name;
  std::string_view value;
};

// Throws Error.
std::vector<FormField> ParseForm(std::string_view content_type, std::string_view body);

}  // namespace hearken
