#include "io/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "io/descriptor.h"
#include "io/files.h"

namespace hearken {
namespace {

// 0 if the process has gone.
pid_t ParentOf(pid_t process) {
  const std::string path = fmt::format("/proc/{}/stat", process);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> bytes;
  const ssize_t size = read(file.number(), bytes.data(), bytes.size());
  if (size <= 0) return 0;
  // "pid (name) state parent ...", where the name may hold anything.
  const std::string_view text(bytes.data(), size);
  const std::vector<std::string_view> fields = SplitWords(text.substr(text.rfind(')') + 1));
  return fields.size() < 2 ? 0 : ParseNumber<int>(fields[1]).value_or(0);
}

// Commands share our process group, so that the terminal and job schedulers treat them as part
// of the tool; their descendants must therefore be searched for. All are stopped before any is
// killed, so that none sees another's end.
void KillWithDescendants(pid_t root) {
  std::vector<pid_t> family{root};
  const auto in_family = [&](pid_t process) {
    return std::find(family.begin(), family.end(), process) != family.end();
  };
  kill(root, SIGSTOP);
  try {
    for (size_t known = 0; known < family.size();) {
      known = family.size();
      for (const std::string& name : ListDirectory("/proc")) {
        const std::optional<int> process = ParseNumber<int>(name);
        if (!process || in_family(*process) || !in_family(ParentOf(*process))) continue;
        kill(*process, SIGSTOP);
        family.push_back(*process);
      }
    }
  } catch (const Error&) {
    // Without /proc, the closing pipe ends the descendants.
  }
  for (const pid_t process : family) kill(process, SIGKILL);
}

// A running command with one of its standard streams joined to a pipe.
class Command {
 public:
  Command(const std::string& text, int stream) : name_(fmt::format("the command '{}'", text)) {
    if (text.empty()) throw Error("there is no command beside the '|'");
    std::array<int, 2> ends;
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw StartError(errno);
    const bool reading = stream == STDOUT_FILENO;
    pipe_ = Descriptor(ends[reading ? 0 : 1]);
    const Descriptor far_end(ends[reading ? 1 : 0]);
    pipe_.WidenPipe();
    Spawn(text, far_end, stream);
  }
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  ~Command() {
    if (!running()) return;
    KillWithDescendants(process_);
    Wait();
  }

  const std::string& name() const { return name_; }
  const Descriptor& pipe() const { return pipe_; }
  bool running() const { return process_ > 0; }

  // Closes the pipe and returns the status that waitpid gives.
  int Wait() {
    pipe_.Close();
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = 0;
    return status;
  }

  void RequireSuccess(int status) const {
    if (status == 0) return;
    if (WIFSIGNALED(status)) {
      throw Error("{} was ended by signal {} ({})", name_, WTERMSIG(status),
                  strsignal(WTERMSIG(status)));
    }
    constexpr int kNotFound = 127;
    throw Error("{} failed with status {}; {}", name_, WEXITSTATUS(status),
                WEXITSTATUS(status) == kNotFound ? "check that its programs are on the PATH"
                                                 : "see its message above, or run it alone");
  }

 private:
  Error StartError(int error_number) const {
    return Error("cannot start {}: {}", name_, SystemMessage(error_number));
  }

  void Spawn(const std::string& text, const Descriptor& far_end, int stream) {
    // Were SIGCHLD ignored, as a parent may have left it, the exit status would be lost.
    struct sigaction on_child {};
    sigaction(SIGCHLD, nullptr, &on_child);
    if (on_child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, far_end.number(), stream);
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    const auto run = [&](std::vector<const char*> words) {
      words.insert(words.end(), {"-c", text.c_str(), nullptr});
      return posix_spawnp(&process_, words[0], &actions, &attributes,
                          const_cast<char* const*>(words.data()), environ);
    };
    int error = run({"/bin/bash", "--norc", "-o", "pipefail"});
    if (error == ENOENT) error = run({"bash", "--norc", "-o", "pipefail"});
    if (error == ENOENT) error = run({"/bin/sh"});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw StartError(error);
  }

  std::string name_;
  Descriptor pipe_;
  pid_t process_ = 0;
};

class CommandSource : public ByteSource {
 public:
  explicit CommandSource(const std::string& text) : command_(text, STDOUT_FILENO) {}

  size_t ReadSome(void* data, size_t size) override {
    if (command_.running()) {
      const size_t count = command_.pipe().ReadSome(data, size, command_.name());
      if (count > 0) return count;
      status_ = command_.Wait();
    }
    // We read everything, so a broken pipe is internal to the command: a stage such as `head`
    // stopped reading early.
    const bool ended_by_choice = WIFEXITED(status_) && WEXITSTATUS(status_) == 128 + SIGPIPE;
    if (!ended_by_choice) command_.RequireSuccess(status_);
    return 0;
  }

  bool IsCheckedAtEnd() const override { return true; }

 private:
  Command command_;
  int status_ = 0;
};

class CommandSink : public ByteSink {
 public:
  explicit CommandSink(const std::string& text) : command_(text, STDIN_FILENO) {}

  void Write(const void* data, size_t size) override {
    if (command_.pipe().WriteAll(data, size)) return;
    if (errno != EPIPE)
      throw Error("cannot write to {}: {}", command_.name(), SystemMessage(errno));
    command_.RequireSuccess(command_.Wait());
    throw Error("{} ended before it had read all of its input", command_.name());
  }

  void Close(bool /*sync*/) override {
    HEARKEN_CHECK(command_.running());
    command_.RequireSuccess(command_.Wait());
  }

 private:
  Command command_;
};

}  // namespace

std::unique_ptr<ByteSource> ReadFromCommand(const std::string& command) {
  return std::make_unique<CommandSource>(command);
}

std::unique_ptr<ByteSink> WriteToCommand(const std::string& command) {
  return std::make_unique<CommandSink>(command);
}

}  // namespace hearken
