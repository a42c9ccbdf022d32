#include "base/stop-signals.h"

#include <atomic>
#include <csignal>

namespace hearken {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

std::function<bool()> CatchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  for (const int signal : {SIGINT, SIGTERM}) {
    action.sa_flags = signal == SIGINT ? SA_RESETHAND | SA_RESTART : SA_RESTART;
    struct sigaction previous {};
    sigaction(signal, nullptr, &previous);
    // A shell's background job ignores the terminal's interrupt, and must go on doing so.
    if (previous.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  return [] { return stop_requested.load(); };
}

}  // namespace hearken
