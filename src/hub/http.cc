#include "hub/http.h"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <new>

#include "base/build-info.h"
#include "base/environment.h"
#include "base/strings.h"
#include "hub/libraries.h"

namespace hearken {
namespace {

#define CURL_CALL(function) HEARKEN_LATE(kCurl, function)

// libcurl is C, so no exception may pass through it.
struct Exchange {
  const HttpRequest& request;
  HttpResponse response = {};
  std::exception_ptr failure = {};

  void TakeHeader(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      const std::vector<std::string_view> words = SplitWords(line);
      response = {words.size() > 1 ? ParseNumber<int>(words[1]).value_or(0) : 0, {}, {}};
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      response.headers[AsciiLower(line.substr(0, colon))] = Trim(line.substr(colon + 1));
    }
  }

  // False for the body of an error, which is not wanted.
  bool TakeBody(std::string_view bytes) const {
    if (!is_success()) return false;
    request.take_body(response.status, bytes);
    return true;
  }

  bool is_success() const { return response.status == 200 || response.status == 206; }

  template <bool kIsBody>
  static size_t Receive(char* data, size_t, size_t size, void* state) noexcept {
    Exchange& self = *static_cast<Exchange*>(state);
    try {
      if (kIsBody) return self.TakeBody({data, size}) ? size : 0;
      self.TakeHeader({data, size});
      return size;
    } catch (...) {
      self.failure = std::current_exception();
      return 0;
    }
  }
};

std::string ResolveUrl(const std::string& base, const std::string& location) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(CURL_CALL(curl_url)(),
                                                                CURL_CALL(curl_url_cleanup));
  char* whole = nullptr;
  if (!url || location.empty() ||
      CURL_CALL(curl_url_set)(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      CURL_CALL(curl_url_set)(url.get(), CURLUPART_URL, location.c_str(), 0) != CURLUE_OK ||
      CURL_CALL(curl_url_get)(url.get(), CURLUPART_URL, &whole, 0) != CURLUE_OK)
    throw Error("{} redirects to an address that cannot be read", Printable(OriginOf(base)));
  return std::unique_ptr<char, decltype(&curl_free)>(whole, CURL_CALL(curl_free)).get();
}

}  // namespace

std::string OriginOf(std::string_view url) {
  const std::string lower = AsciiLower(url);
  if (!lower.starts_with("http://") && !lower.starts_with("https://"))
    throw Error("'{}' is not an http or https address", Printable(url));
  return lower.substr(0, lower.find_first_of("/?#", lower.find("//") + 2));
}

std::string PercentEncode(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      CURL_CALL(curl_escape)(std::string(text).c_str(), 0), CURL_CALL(curl_free));
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

HttpResponse SendHttp(const HttpRequest& request) {
  using Long = decltype(0L);  // What libcurl reads from its variable arguments.
  const std::string origin = OriginOf(request.url);
  static const CURLcode kStarted = CURL_CALL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(CURL_CALL(curl_easy_init)(),
                                                                 CURL_CALL(curl_easy_cleanup));
  if (kStarted != CURLE_OK || !curl) throw Error("libcurl cannot start");
  const auto set = [&](CURLoption option, auto value) {
    CURL_CALL(curl_easy_setopt)(curl.get(), option, value);
  };
  Exchange exchange{request};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_USERAGENT, fmt::format("hearken/{}", BuildVersion()).c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_NOBODY, request.take_body ? 0L : 1L);
  set(CURLOPT_CONNECTTIMEOUT, 20L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, Long{request.timeout});
  set(CURLOPT_BUFFERSIZE, 512L << 10);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_HEADERFUNCTION, &Exchange::Receive<false>);
  set(CURLOPT_HEADERDATA, &exchange);
  set(CURLOPT_WRITEFUNCTION, &Exchange::Receive<true>);
  set(CURLOPT_WRITEDATA, &exchange);
  if (request.first_byte > 0) set(CURLOPT_RANGE, fmt::format("{}-", request.first_byte).c_str());
  if (const std::string file = EnvironmentVariable("SSL_CERT_FILE"); !file.empty())
    set(CURLOPT_CAINFO, file.c_str());
  if (!request.bearer_token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  const CURLcode code = CURL_CALL(curl_easy_perform)(curl.get());
  if (exchange.failure) std::rethrow_exception(exchange.failure);
  if (code != CURLE_OK && (code != CURLE_WRITE_ERROR || exchange.is_success())) {
    throw NetworkError("the connection to {} failed: {}", Printable(origin),
                       Printable(cause[0] != 0 ? cause.data() : CURL_CALL(curl_easy_strerror)(code),
                                 CURL_ERROR_SIZE));
  }
  HttpResponse& response = exchange.response;
  if (response.status / 100 == 3)
    response.redirect = ResolveUrl(request.url, response.Header("location"));
  return std::move(response);
}

}  // namespace hearken
