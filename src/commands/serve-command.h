#pragma once
#include <string>

#include "live/live-stream.h"
#include "server/server-options.h"

namespace hearken {

struct ServeOptions {
  ServerOptions server;
  std::string language;
  LiveOptions live;
  SearchRequest search;
  BackendOptions device;

  void Register(Options& options);
};

// `hearken serve`.
void RunServeCommand(ServeOptions options, const Options& parsed, const std::string& model_name);

}  // namespace hearken
