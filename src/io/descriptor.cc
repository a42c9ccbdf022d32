#include "io/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace hearken {
namespace {

// Linux gives a user 64 MiB of pipe buffers, then tiny ones; this leaves room for 256 pipes.
constexpr int kPipeBytes = 256 << 10;
constexpr int kInterruptCheckMilliseconds = 50;

thread_local const std::atomic<bool>* interrupt_flag = nullptr;

void WaitUntilReady(int number, short event) {
  pollfd request{number, event, 0};
  while (poll(&request, 1, interrupt_flag != nullptr ? kInterruptCheckMilliseconds : -1) == 0) {
    if (*interrupt_flag) throw Error("reading was interrupted");
  }
}

}  // namespace

Descriptor Descriptor::Duplicate(int number) {
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

size_t Descriptor::ReadSome(void* data, size_t size, const std::string& name) const {
  if (interrupt_flag != nullptr) WaitUntilReady(number_, POLLIN);
  while (true) {
    const ssize_t count = read(number_, data, size);
    if (count >= 0) return count;
    if (errno == EAGAIN) {
      WaitUntilReady(number_, POLLIN);
    } else if (errno != EINTR) {
      throw Error("cannot read {}: {}", name, SystemMessage(errno));
    }
  }
}

size_t Descriptor::ReadAt(int64_t offset, void* data, size_t size, const std::string& name) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(number_, static_cast<char*>(data) + done, size - done,
                                offset + static_cast<int64_t>(done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw Error("cannot read {}: {}", name, SystemMessage(errno));
    if (count > 0) done += count;
  }
  return done;
}

std::optional<int64_t> Descriptor::Size() const {
  struct stat status {};
  if (fstat(number_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

bool Descriptor::WriteAll(const void* data, size_t size) const {
  const char* next = static_cast<const char*>(data);
  while (size > 0) {
    const ssize_t count = write(number_, next, size);
    if (count >= 0) {
      next += count;
      size -= count;
    } else if (errno == EAGAIN) {
      WaitUntilReady(number_, POLLOUT);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Descriptor::Close() { return !is_open() || close(std::exchange(number_, -1)) == 0; }

void Descriptor::WidenPipe() const {
  const int size = fcntl(number_, F_GETPIPE_SZ);
  if (size > 0 && size < kPipeBytes) fcntl(number_, F_SETPIPE_SZ, kPipeBytes);
}

void InterruptReadsWhen(const std::atomic<bool>* flag) { interrupt_flag = flag; }

}  // namespace hearken
