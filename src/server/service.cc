#include "server/service.h"

#include <utility>

#include "base/strings.h"
#include "server/json.h"
#include "server/page.h"
#include "server/transcription.h"

namespace hearken {
namespace {

constexpr std::string_view kUploadPath = "/v1/audio/transcriptions";
constexpr std::string_view kModelsPath = "/v1/models";

ServerResponse Page() {
  return {200,
          "text/html; charset=utf-8",
          std::string(kPage),
          {{"Content-Security-Policy",
            "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; frame-ancestors 'none'"}}};
}

// What a browser asks before it lets another site's page send a token.
ServerResponse Preflight(const ServerRequest& request) {
  return {204,
          "",
          "",
          {{"Access-Control-Allow-Methods", "GET, POST"},
           {"Access-Control-Allow-Headers",
            std::string(request.Header("access-control-request-headers"))}}};
}

ServerResponse WrongMethod(const ServerRequest& request, std::string allowed) {
  ServerResponse response =
      ErrorResponse(HttpError(405, "{} takes only {}", request.path, allowed));
  response.headers.emplace_back("Allow", std::move(allowed));
  return response;
}

}  // namespace

void Service::RequireRoom() const {
  if (server_.metrics.uploads >= server_.options.max_uploads)
    throw HttpError(503,
                    "the server is at its limit of uploads (--max-uploads={}); try again later",
                    server_.options.max_uploads);
}

std::optional<ServerResponse> Service::Route(const ServerRequest& request, bool is_upgrade) const {
  const std::string& path = request.path;
  access_.CheckSite(request);
  if (is_upgrade ? path != "/"
                 : path != "/" && path != "/health" && path != "/metrics" && path != kModelsPath &&
                       path != kUploadPath) {
    throw HttpError(404, "there is nothing at {}; the WebSocket is at /, and uploads go to {}",
                    Printable(path), kUploadPath);
  }
  if (request.method == "OPTIONS") return Preflight(request);
  if (is_upgrade || (path != "/" && path != "/health")) access_.CheckToken(request);
  if (is_upgrade) return std::nullopt;
  if (path == kUploadPath) {
    if (request.method != "POST") return WrongMethod(request, "POST");
    RequireRoom();
    return std::nullopt;
  }
  if (request.method != "GET" && request.method != "HEAD") return WrongMethod(request, "GET, HEAD");
  if (path == "/") return Page();
  if (path == kModelsPath) {
    const Json model{
        {"id", "hearken"}, {"object", "model"}, {"created", 0}, {"owned_by", "hearken"}};
    return ServerResponse{200, kJsonType,
                          ToText({{"object", "list"}, {"data", Json::array({model})}})};
  }
  if (path == "/metrics")
    return ServerResponse{200, "text/plain; version=0.0.4", server_.metrics.Format()};
  try {
    if (const EncoderRunner* runner = server_.model.shared_runner()) runner->RequireDevice();
  } catch (const Error& error) {
    throw HttpError(503, "the server must be restarted: {}", error.what());
  }
  return ServerResponse{
      200, kJsonType,
      ToText({{"status", "ok"}, {"needs_token", !server_.options.token.empty()}}) + '\n'};
}

void Service::Upload(ServerRequest request, std::shared_ptr<const std::atomic<bool>> is_cancelled,
                     std::function<void(ServerResponse)> done) {
  RequireRoom();
  ++server_.metrics.uploads;
  server_.threads.RunUpload([this, request = std::move(request),
                             is_cancelled = std::move(is_cancelled),
                             done = std::move(done)](EncoderWorker& worker) mutable {
    ServerResponse response;
    try {
      response = Transcribe(std::move(request), server_, worker, *is_cancelled);
    } catch (const std::exception& error) {
      response = ErrorResponse(error);
    }
    --server_.metrics.uploads;
    done(std::move(response));
  });
}

void Service::Complete(const ServerRequest& request, ServerResponse& response) const {
  server_.metrics.CountResponse(response.status);
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Cache-Control", "no-store");
  if (access_.IsFromOtherSite(request))
    response.headers.emplace_back("Access-Control-Allow-Origin", request.Header("origin"));
}

}  // namespace hearken
