#include "io/files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/input-record.h"
#include "io/file-group.h"
#include "io/input.h"
#include "io/output-policy.h"

namespace hearken {
namespace {

class Removal final : public FileChange {
 public:
  explicit Removal(std::string path) : path_(std::move(path)) {}

  std::string NewContents() const override { return ""; }

  void Prepare() override {
    if (!IsLink(path_)) RequireReplaceable(path_);
  }

  void RemoveOld() override {
    if (unlink(path_.c_str()) != 0 && errno != ENOENT) {
      throw Error("cannot remove {}: {}", path_, SystemMessage(errno));
    }
  }

  void Apply() override { RemoveOld(); }

 private:
  std::string path_;
};

}  // namespace

bool FileExists(const std::string& path) { return access(PendingPath(path).c_str(), F_OK) == 0; }

bool IsDirectory(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool IsRegularFile(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool IsLink(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

bool IsSameFile(const std::string& path, const std::string& other) {
  struct stat a {};
  struct stat b {};
  return stat(path.c_str(), &a) == 0 && stat(other.c_str(), &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

std::string ReadOwnFile(const std::string& path) {
  AllowRewrite(path);
  return Input::FromPath(path).ReadAll();
}

bool FileHolds(const std::string& path, std::string_view bytes) {
  return FileExists(path) && ReadOwnFile(path) == bytes;
}

std::vector<std::string> ListDirectory(const std::string& path) {
  const auto close = [](DIR* directory) { closedir(directory); };
  const std::unique_ptr<DIR, decltype(close)> directory(opendir(path.c_str()), close);
  if (!directory) throw Error("cannot read the directory {}: {}", path, SystemMessage(errno));
  std::vector<std::string> names;
  while (const dirent* entry = readdir(directory.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

void MakeDirectories(const std::string& path) {
  for (size_t end = 0; end != std::string::npos && !path.empty();) {
    end = path.find('/', end + 1);
    const std::string part = path.substr(0, end);
    if (mkdir(part.c_str(), 0777) == 0) continue;
    const int error = errno;
    if (!IsDirectory(part)) {
      throw Error("cannot create the directory {}: {}", part, SystemMessage(error));
    }
  }
}

void RemoveFile(const std::string& path) { ChangeFile(path, std::make_shared<Removal>(path)); }

}  // namespace hearken
