#include "base/child-process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.h"
#include "base/stopwatch.h"

namespace hearken {
namespace {

// Returns an errno value.
int Spawn(const std::vector<std::string>& words, const std::string& variable, int output,
          pid_t& child) {
  std::vector<const char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].c_str();
  std::vector<const char*> variables{variable.c_str()};
  for (char** own = environ; *own != nullptr; ++own) variables.push_back(*own);
  variables.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr,
                                const_cast<char* const*>(arguments.data()),
                                const_cast<char* const*>(variables.data()));
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Returns whether the end came in time.
bool ReadAll(int descriptor, double seconds, std::string& text) {
  for (const Stopwatch watch; watch.Elapsed() < seconds;) {
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, 100) <= 0) continue;
    std::array<char, 4096> bytes;
    const ssize_t count = read(descriptor, bytes.data(), bytes.size());
    if (count == 0) return true;
    if (count > 0) text.append(bytes.data(), count);
  }
  return false;
}

}  // namespace

ChildOutcome RunChild(const std::vector<std::string>& words, const std::string& variable,
                      double seconds) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error("cannot start {}: {}", words[0], SystemMessage(errno));
  pid_t child = 0;
  const int error = Spawn(words, variable, ends[1], child);
  close(ends[1]);
  ChildOutcome outcome;
  outcome.timed_out = error == 0 && !ReadAll(ends[0], seconds, outcome.output);
  if (outcome.timed_out) kill(child, SIGKILL);
  close(ends[0]);
  if (error != 0) throw Error("cannot start {}: {}", words[0], SystemMessage(error));
  // One that is stuck in a driver may not even die.
  int status = 0;
  for (const Stopwatch watch; waitpid(child, &status, WNOHANG) == 0 && watch.Elapsed() < 10;)
    poll(nullptr, 0, 2);
  if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  return outcome;
}

}  // namespace hearken
