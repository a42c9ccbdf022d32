#pragma once
#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "server/access-policy.h"
#include "server/http-message.h"
#include "server/server-context.h"

namespace hearken {

// What the server answers over HTTP, apart from how the bytes travel. One thread calls it.
class Service {
 public:
  explicit Service(ServerContext& server) : server_(server), access_(server.options) {}

  ServerContext& context() const { return server_; }

  // Given only a request's header. Nothing if it may go on, as a stream if it `is_upgrade` and
  // otherwise as an upload. Throws HttpError.
  std::optional<ServerResponse> Route(const ServerRequest& request, bool is_upgrade) const;

  // `done` is called once, on another thread. Throws HttpError if there are too many.
  void Upload(ServerRequest request, std::shared_ptr<const std::atomic<bool>> is_cancelled,
              std::function<void(ServerResponse)> done);

  // Counts a response, and adds the headers that all have.
  void Complete(const ServerRequest& request, ServerResponse& response) const;

 private:
  void RequireRoom() const;

  ServerContext& server_;
  AccessPolicy access_;
};

}  // namespace hearken
