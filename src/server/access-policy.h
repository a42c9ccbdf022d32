#pragma once
#include <set>
#include <string>

#include "server/http-message.h"
#include "server/server-options.h"

namespace hearken {

bool IsIpAddress(const std::string& text);
bool IsLoopback(const std::string& address);

// Who may use the server. A browser lets any site's page send to a local port, directly or under a
// name that the site points there, so Origin and Host are checked even on loopback.
class AccessPolicy {
 public:
  explicit AccessPolicy(const ServerOptions& options);

  // These throw HttpError.
  void CheckSite(const ServerRequest& request) const;
  void CheckToken(const ServerRequest& request) const;

  // Whether the request comes from a page of one of the other sites that are allowed.
  bool IsFromOtherSite(const ServerRequest& request) const;

 private:
  std::string token_;
  bool is_public_;
  std::set<std::string> hosts_{"localhost"};
  std::set<std::string> origins_;
};

}  // namespace hearken
