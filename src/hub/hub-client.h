#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "hub/http.h"

namespace hearken {

// What the environment says of Hugging Face's hub, by the variables that its own clients read.
struct HubSettings {
  static HubSettings FromEnvironment();

  std::string endpoint;
  std::string token;
  std::string cache;
  bool offline = false;
  int timeout = 60;  // Seconds without a byte.
};

// A file of a repository, as the hub describes it.
struct HubFile {
  std::string url;
  std::string commit;
  std::string etag;
  int64_t size = 0;
};

// Makes the requests to the hub. The token goes only to the endpoint's own scheme, host and port.
class HubClient {
 public:
  explicit HubClient(HubSettings settings) : settings_(std::move(settings)) {}

  const HubSettings& settings() const { return settings_; }

  // Nothing if there is no such file. That is sure if the hub says so itself, and not just a proxy.
  std::optional<HubFile> Describe(const std::string& repository, const std::string& revision,
                                  const std::string& name, bool* is_surely_absent = nullptr) const;

  // The file appears at `path` once its checksum is right. A later call goes on where one that was
  // stopped left off.
  void Download(const HubFile& file, const std::string& name, const std::string& path) const;

 private:
  HttpResponse SendWithRedirects(HttpRequest request, bool leaves_hub) const;
  void ResumeDownload(const HubFile& file, const std::string& name, const std::string& part) const;
  [[noreturn]] void ThrowForStatus(const HttpResponse& response) const;

  HubSettings settings_;
};

}  // namespace hearken
