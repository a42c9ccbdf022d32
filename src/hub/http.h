#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/error.h"

namespace hearken {

// The server could not be reached, or the connection broke. Trying again may help.
class NetworkError : public Error {
 public:
  using Error::Error;
};

struct HttpResponse {
  int status = 0;
  std::map<std::string, std::string> headers;  // By names in lower case.
  std::string redirect;                        // A whole URL, if the status says to go there.

  std::string Header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

struct HttpRequest {
  std::string url;
  std::string bearer_token = {};
  int64_t first_byte = 0;
  // Takes the parts of a body whose status is 200 or 206. Without it the request is a HEAD.
  std::function<void(int status, std::string_view bytes)> take_body = {};
  int timeout = 60;  // Seconds without a byte.
};

// One exchange, by libcurl, which follows no redirect. Throws NetworkError, or what take_body does.
HttpResponse SendHttp(const HttpRequest& request);

// As in "https://huggingface.co:8443". Throws Error unless the scheme is http or https.
std::string OriginOf(std::string_view url);

// For one segment of a URL's path.
std::string PercentEncode(std::string_view text);

}  // namespace hearken
