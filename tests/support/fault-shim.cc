// Preloaded into a tool, this counts the calls by which it changes files, and spoils call number
// FAULT_AT. With FAULT=kill the tool gets SIGKILL, half way through if the call is a write. With
// FAULT=full the disk is full from then on. With FAULT=pause the tool stops until it gets SIGCONT.
// FAULT_LIKE_NFS takes away files without a name.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool FaultIs(const char* kind) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && std::strcmp(fault, kind) == 0;
}

bool IsSpoilt(const char* call) {
  static std::atomic<int64_t> calls = 0;
  const char* text = std::getenv("FAULT_AT");
  if (text == nullptr) return false;
  const int64_t after = ++calls - std::strtoll(text, nullptr, 10);
  if (after == 0) std::fprintf(stderr, "fault in %s\n", call);
  if (after == 0 && FaultIs("pause")) std::raise(SIGSTOP);
  return after >= 0 && !FaultIs("pause");
}

int Fail() {
  if (FaultIs("kill")) std::raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* data, size_t size) {
  struct stat status {};
  if (file > STDERR_FILENO && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
      IsSpoilt("write")) {
    syscall(SYS_write, file, data, size / 2);
    return Fail();
  }
  return syscall(SYS_write, file, data, size);
}

int fsync(int /*file*/) { return IsSpoilt("fsync") ? Fail() : 0; }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  if (IsSpoilt("link")) return Fail();
  return static_cast<int>(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

// These two need no room.
int rename(const char* from, const char* to) noexcept {
  if (FaultIs("kill") && IsSpoilt("rename")) return Fail();
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char* path) noexcept {
  if (FaultIs("kill") && IsSpoilt("unlink")) return Fail();
  return unlinkat(AT_FDCWD, path, 0);
}

int open(const char* path, int flags, ...) {
  const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if (nameless && std::getenv("FAULT_LIKE_NFS") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
