#include "matrix/probe/machine-lock.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "base/log.h"
#include "base/stopwatch.h"

namespace hearken {

// The lock is a name in Linux's abstract socket space, on which nothing listens. It needs no
// folder that all jobs can write, and it ends with its process.
MachineLock::MachineLock(std::string_view name)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  constexpr double kSecondsUnsaid = 10;
  constexpr double kMostSeconds = 300;
  sockaddr_un address{AF_UNIX, {}};
  fmt::format("hearken-{}", name).copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
  bool has_said = false;
  for (const Stopwatch watch; watch.Elapsed() < kMostSeconds;) {
    if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
        errno != EADDRINUSE)
      return;
    if (watch.Elapsed() > kSecondsUnsaid && !std::exchange(has_said, true))
      LogInfo("waiting for another job, which is choosing or checking a GPU");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

MachineLock::~MachineLock() {
  if (socket_ >= 0) close(socket_);
}

}  // namespace hearken
