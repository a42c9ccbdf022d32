#include "server/access-policy.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>

#include "base/strings.h"

namespace hearken {
namespace {

std::string WithoutPort(std::string_view host) {
  if (host.starts_with('[')) return AsciiLower(host.substr(1, host.find(']') - 1));
  return AsciiLower(host.substr(0, host.find(':')));
}

// Its time says nothing of where the two differ.
bool IsSameSecret(std::string_view given, std::string_view secret) {
  volatile size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i)
    difference = difference | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

bool IsIpAddress(const std::string& text) {
  in6_addr address{};
  return inet_pton(AF_INET, text.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, text.c_str(), &address) == 1;
}

bool IsLoopback(const std::string& address) {
  if (in_addr four{}; inet_pton(AF_INET, address.c_str(), &four) == 1)
    return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr six{};
  return inet_pton(AF_INET6, address.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}

AccessPolicy::AccessPolicy(const ServerOptions& options)
    : token_(options.token), is_public_(!IsLoopback(options.host)) {
  if (std::array<char, 256> name{}; is_public_ && gethostname(name.data(), name.size() - 1) == 0)
    hosts_.insert(AsciiLower(name.data()));
  for (const std::string_view host : Split(options.allow_host, ',')) {
    if (host.find('/') != std::string_view::npos || host.find('*') != std::string_view::npos)
      throw UsageError("--allow-host takes names such as asr.example.org, not '{}'",
                       Printable(host));
    if (!Trim(host).empty()) hosts_.insert(WithoutPort(Trim(host)));
  }
  for (std::string_view origin : Split(options.allow_origin, ',')) {
    origin = Trim(origin);
    if (origin.ends_with('/')) origin.remove_suffix(1);
    if (origin.empty()) continue;
    const size_t scheme = origin.find("://");
    if (scheme == std::string_view::npos ||
        origin.find_first_of("/*", scheme + 3) != std::string_view::npos)
      throw UsageError("--allow-origin takes sites such as https://example.org, not '{}'",
                       Printable(origin));
    origins_.insert(AsciiLower(origin));
  }
}

void AccessPolicy::CheckSite(const ServerRequest& request) const {
  const std::string host = AsciiLower(request.Header("host"));
  const std::string name = WithoutPort(host);
  if (!hosts_.contains(name) && !(is_public_ ? IsIpAddress(name) : IsLoopback(name)))
    throw HttpError(403, "the server does not accept the host name '{}'; add it with --allow-host",
                    Printable(name));
  const std::string origin = AsciiLower(request.Header("origin"));
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host &&
      !origins_.contains(origin))
    throw HttpError(403, "pages of '{}' may not use the server; --allow-origin adds sites",
                    Printable(origin));
}

void AccessPolicy::CheckToken(const ServerRequest& request) const {
  constexpr std::string_view kScheme = "bearer ";
  if (token_.empty()) return;
  const std::string_view header = request.Header("authorization");
  if (AsciiLower(header).starts_with(kScheme) &&
      IsSameSecret(Trim(header.substr(kScheme.size())), token_))
    return;
  if (IsSameSecret(request.Parameter("token"), token_)) return;
  throw HttpError(401,
                  "the token is missing or wrong; send \"Authorization: Bearer TOKEN\", or add "
                  "?token=TOKEN to the address");
}

bool AccessPolicy::IsFromOtherSite(const ServerRequest& request) const {
  return origins_.contains(AsciiLower(request.Header("origin")));
}

}  // namespace hearken
