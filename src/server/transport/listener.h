#pragma once
#include <functional>
#include <string>

#include "server/service.h"

namespace hearken {

// Serves HTTP and WebSocket on the calling thread. `on_listening` gets the server's address, as in
// "http://127.0.0.1:2700". After SIGTERM or SIGINT it takes no more clients, and returns once the
// work in hand is done and the service's threads have ended.
void Serve(Service& service, const std::function<void(const std::string& url)>& on_listening);

}  // namespace hearken
