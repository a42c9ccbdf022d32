#include "io/directory-lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <string_view>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"

namespace hearken {

// The file is never removed: a run that had opened it could then lock it beside one that makes it
// anew.
DirectoryLock::DirectoryLock(const std::string& directory, bool waits)
    : file_(open((directory + "/.lock").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) throw Error("cannot write in {}: {}", directory, SystemMessage(errno));
  std::array<char, HOST_NAME_MAX + 64> text{};
  int status = flock(file_.number(), LOCK_EX | LOCK_NB);
  if (status != 0 && errno == EWOULDBLOCK && waits) {
    LogInfo("waiting for another run to finish with {}", directory);
    while ((status = flock(file_.number(), LOCK_EX)) != 0 && errno == EINTR) {
    }
  }
  if (status == 0) {
    gethostname(text.data(), text.size() - 1);
    Sign(fmt::format("process {} on {}\n", getpid(), text.data()));
  } else if (errno == EWOULDBLOCK) {
    const size_t size = file_.ReadSome(text.data(), text.size(), directory + "/.lock");
    const std::string_view holder = Trim(std::string_view(text.data(), size));
    throw Error("{} is in use by another run{}; wait for it to end, or choose another directory",
                directory, holder.empty() ? "" : fmt::format(" ({})", Printable(holder)));
  } else {
    LogWarning("cannot lock {} ({}), so nothing keeps a second run out of it", directory,
               SystemMessage(errno));
  }
}

DirectoryLock::~DirectoryLock() { Sign(""); }

// Only for a refused run to quote, so a full disk is no reason to fail.
void DirectoryLock::Sign(const std::string& text) const {
  if (ftruncate(file_.number(), 0) == 0) file_.WriteAll(text.data(), text.size());
}

}  // namespace hearken
