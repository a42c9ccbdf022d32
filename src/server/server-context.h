#pragma once
#include <memory>

#include "server/metrics.h"
#include "server/server-options.h"
#include "server/server-threads.h"

namespace hearken {

// What all of a server's clients share.
struct ServerContext {
  const SharedModel& model;
  ServerOptions options;
  LiveOptions live;
  SearchRequest request;                      // A client's own starts from this,
  std::shared_ptr<const SearchSetup> search;  // which gives this.
  int thread_count;

  Metrics metrics = {};
  ServerThreads threads{model, thread_count};
};

}  // namespace hearken
