#include "io/file-sink.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>

#include "base/error.h"
#include "base/input-record.h"
#include "base/random.h"
#include "base/strings.h"
#include "io/descriptor.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/output-policy.h"

namespace hearken {
namespace {

constexpr mode_t kNewFileMode = 0666;

Error WriteError(const std::string& name) {
  const int error = errno;
  return Error("cannot write to {}: {}{}", name, SystemMessage(error),
               error == ENOENT ? "; create its directory first" : "");
}

// With its final slash; empty for a bare name.
std::string DirectoryOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

class StreamSink : public ByteSink {
 public:
  StreamSink(Descriptor file, std::string name, bool is_standard_output)
      : file_(std::move(file)), name_(std::move(name)), is_standard_output_(is_standard_output) {
    if (!file_.is_open()) throw WriteError(name_);
    file_.WidenPipe();
  }

  void Write(const void* data, size_t size) override {
    if (is_standard_output_) std::fflush(stdout);  // Keeps the order with anything printed.
    if (file_.WriteAll(data, size)) return;
    if (errno == EPIPE && is_standard_output_) throw BrokenPipe();
    throw WriteError(name_);
  }

  void Close(bool /*sync*/) override {
    if (!file_.Close()) throw WriteError(name_);
  }

 private:
  Descriptor file_;
  std::string name_;
  bool is_standard_output_;
};

// How the names of a file's unfinished copies begin.
std::string TemporaryPrefix(const std::string& path) {
  const std::string name = path.substr(DirectoryOf(path).size());
  return fmt::format(".hearken-{:08x}-", static_cast<uint32_t>(DeriveSeed(0, name)));
}

// Where the file system allows, the new file has no name until it is whole, so that not even a
// kill leaves litter.
class NewFile final : public FileChange {
 public:
  NewFile(std::string path, std::string name)
      : path_(std::move(path)), name_(std::move(name)), directory_(DirectoryOf(path_) + ".") {
    struct stat old {};
    const std::string old_path = PendingPath(path_);
    const bool replaces = stat(old_path.c_str(), &old) == 0;
    if (replaces && access(old_path.c_str(), W_OK) != 0) throw WriteError(name_);
    file_ = Descriptor(open(directory_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode));
    if (!file_.is_open() || !FileExists(ProcPath())) {
      temporary_ = TemporaryName();
      const int number =
          open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
      if (number < 0) throw WriteError(name_);
      file_ = Descriptor(number);
    }
    if (replaces) fchmod(file_.number(), old.st_mode & ACCESSPERMS);
  }

  ~NewFile() override {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  const std::string& name() const { return name_; }

  void Write(const void* data, size_t size) {
    if (!file_.WriteAll(data, size)) throw WriteError(name_);
  }

  void Sync() {
    if (fsync(file_.number()) != 0) throw WriteError(name_);
    synced_ = true;
  }

  std::string NewContents() const override { return temporary_.empty() ? ProcPath() : temporary_; }

  void Prepare() override {
    // A link that is still here is about to be removed, and its target stays.
    if (!IsLink(path_)) RequireReplaceableBy(path_, NewContents());
    if (temporary_.empty()) {
      // A link cannot replace a file; a rename can.
      temporary_ = TemporaryName();
      if (linkat(AT_FDCWD, ProcPath().c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) !=
          0) {
        throw WriteError(name_);
      }
    }
    // NFS reports a full disk only here.
    if (!file_.Close()) throw WriteError(name_);
  }

  void RemoveOld() override {
    if (unlink(path_.c_str()) != 0 && errno != ENOENT) throw WriteError(name_);
  }

  void Apply() override {
    if (rename(temporary_.c_str(), path_.c_str()) != 0) throw WriteError(name_);
    temporary_.clear();
    AllowRewrite(path_);
    // Some file systems cannot sync a directory, which is no reason to fail.
    if (synced_) fsync(Descriptor(open(directory_.c_str(), O_RDONLY | O_CLOEXEC)).number());
  }

 private:
  std::string ProcPath() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

  // The time tells apart equal process ids on machines that write to one directory.
  std::string TemporaryName() const {
    static std::atomic<uint64_t> count = 0;
    const uint64_t now = std::chrono::system_clock::now().time_since_epoch().count();
    return fmt::format("{}{}{:016x}.tmp", DirectoryOf(path_), TemporaryPrefix(path_),
                       DeriveSeed(DeriveSeed(now, getpid()), ++count));
  }

  std::string path_;
  std::string name_;
  std::string directory_;
  std::string temporary_;
  Descriptor file_;
  bool synced_ = false;
};

class AtomicFileSink : public ByteSink {
 public:
  AtomicFileSink(const std::string& path, const std::string& name)
      : file_(std::make_shared<NewFile>(path, name)) {}

  void Write(const void* data, size_t size) override { file_->Write(data, size); }

  void Close(bool sync) override {
    if (sync) file_->Sync();
    ChangeFile(file_->name(), file_);
  }

 private:
  std::shared_ptr<NewFile> file_;
};

// The descriptor that a name such as /dev/stdout stands for.
std::optional<int> NamedDescriptor(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view prefix : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(prefix)) return ParseNumber<int>(path.substr(prefix.size()));
  }
  return std::nullopt;
}

// Follows links, even to a file that does not exist yet, but not into a descriptor.
std::string FollowLinks(const std::string& name) {
  constexpr int kMostLinks = 40;
  std::string path = name;
  std::array<char, PATH_MAX> target;
  for (int i = 0; i < kMostLinks; ++i) {
    if (NamedDescriptor(path)) return path;
    const ssize_t size = readlink(path.c_str(), target.data(), target.size());
    if (size <= 0) return path;
    path = (target[0] == '/' ? "" : DirectoryOf(path)).append(target.data(), size);
  }
  errno = ELOOP;
  throw WriteError(name);
}

}  // namespace

std::unique_ptr<ByteSink> WriteToFile(const std::string& path) {
  // A link that is about to be removed is not followed.
  if (!path.empty() && PendingPath(path).empty())
    return std::make_unique<AtomicFileSink>(path, path);
  const std::string target = FollowLinks(path);
  if (const std::optional<int> number = NamedDescriptor(target)) {
    return std::make_unique<StreamSink>(Descriptor::Duplicate(*number), path,
                                        *number == STDOUT_FILENO);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return std::make_unique<StreamSink>(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), path,
                                        false);
  }
  return std::make_unique<AtomicFileSink>(target, path);
}

void RemoveUnfinishedCopies(const std::string& path) {
  const std::string directory = DirectoryOf(path);
  for (const std::string& name : ListDirectory(directory + ".")) {
    if (name.starts_with(TemporaryPrefix(path))) RemoveFile(directory + name);
  }
}

std::unique_ptr<ByteSink> WriteToStandardOutput() {
  return std::make_unique<StreamSink>(Descriptor::Duplicate(STDOUT_FILENO), "standard output",
                                      true);
}

}  // namespace hearken
