#include "server/http-message.h"

#include <charconv>
#include <cstring>

#include "base/strings.h"
#include "server/json.h"

namespace hearken {
namespace {

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = text[0];
    const bool is_escape =
        byte == '%' && text.size() >= 3 &&
        std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

// The first `name=value` or `name="value"` after a semicolon in a header; empty if there is none.
std::string_view HeaderParameter(std::string_view header, std::string_view name) {
  for (size_t at = 0; (at = header.find(';')) != std::string_view::npos;) {
    header = Trim(header.substr(at + 1));
    const size_t equals = header.find('=');
    if (equals == std::string_view::npos) break;
    const bool matches = AsciiLower(Trim(header.substr(0, equals))) == name;
    header = Trim(header.substr(equals + 1));
    const bool is_quoted = header.starts_with('"');
    header.remove_prefix(is_quoted ? 1 : 0);
    const std::string_view value = header.substr(0, header.find(is_quoted ? '"' : ';'));
    if (matches) return Trim(value);
    header.remove_prefix(value.size());
  }
  return "";
}

// In linear time, whatever the bytes.
size_t Find(std::string_view bytes, std::string_view part) {
  const void* found = memmem(bytes.data(), bytes.size(), part.data(), part.size());
  if (found == nullptr)
    throw Error("the multipart body is cut short, or does not use its boundary");
  return static_cast<const char*>(found) - bytes.data();
}

}  // namespace

std::string_view ServerRequest::Header(std::string_view name) const {
  const auto found = headers.find(name);
  if (found == headers.end()) return "";
  return found->second;
}

std::string ServerRequest::Parameter(std::string_view name) const {
  for (const std::string_view pair : Split(query, '&')) {
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('='))
      return PercentDecoded(pair.substr(name.size() + 1));
  }
  return "";
}

ServerResponse ErrorResponse(const std::exception& error) {
  const auto* refusal = dynamic_cast<const HttpError*>(&error);
  const int status = refusal != nullptr                              ? refusal->status()
                     : dynamic_cast<const Error*>(&error) != nullptr ? 400
                                                                     : 500;
  const Json details{{"message", error.what()},
                     {"type", status < 500 ? "invalid_request_error" : "server_error"},
                     {"param", nullptr},
                     {"code", nullptr}};
  ServerResponse response{status, kJsonType, ToText({{"error", details}}) + '\n'};
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

std::vector<FormField> ParseForm(std::string_view content_type, std::string_view body) {
  constexpr size_t kMostFields = 10000;
  constexpr size_t kLongestHeader = 8192;
  const std::string boundary(HeaderParameter(content_type, "boundary"));
  if (!AsciiLower(content_type).starts_with("multipart/form-data") || boundary.empty())
    throw Error("send multipart/form-data, as curl -F file=@speech.wav does");
  const std::string delimiter = "\r\n--" + boundary;
  body.remove_prefix(Find(body, delimiter.substr(2)) + delimiter.size() - 2);
  std::vector<FormField> fields;
  while (!body.starts_with("--")) {
    if (fields.size() == kMostFields) throw Error("the form has over {} fields", kMostFields);
    const std::string_view header =
        body.substr(0, Find(body.substr(0, kLongestHeader), "\r\n\r\n"));
    body.remove_prefix(header.size() + 4);
    FormField& field = fields.emplace_back(FormField{"", body.substr(0, Find(body, delimiter))});
    body.remove_prefix(field.value.size() + delimiter.size());
    for (const std::string_view line : Split(header, '\n')) {
      if (AsciiLower(line).starts_with("content-disposition:"))
        field.name = HeaderParameter(line, "name");
    }
  }
  return fields;
}

}  // namespace hearken
