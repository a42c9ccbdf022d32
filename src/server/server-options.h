#pragma once
#include <cstddef>
#include <string>

#include "base/options.h"

namespace hearken {

struct ServerOptions {
  std::string host = "127.0.0.1";
  int port = 2700;
  std::string token;
  std::string allow_host;
  std::string allow_origin;
  int rate = 0;

  std::string max_upload = "100M";
  double max_duration = 4 * 3600;
  int max_uploads = 16;
  int max_streams = 256;
  int max_hotwords = 1000;
  double idle_timeout = 60;
  double drain_timeout = 10;

  void Register(Options& options);
  // Takes the token from HEARKEN_TOKEN if there is none. Throws UsageError.
  void Complete();

  size_t max_upload_bytes() const;
  // Throws Error if a request lists more hotwords or phrases than it may.
  void RequireFewPhrases(size_t count, size_t bytes) const;
};

}  // namespace hearken
