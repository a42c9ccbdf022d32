#include "io/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>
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
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) throw Error("cannot read the directory {}: {}", path, error.message());
  std::sort(names.begin(), names.end());
  return names;
}

void MakeDirectories(const std::string& path) {
  std::error_code error;
  if (!path.empty()) std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot create the directory {}: {}", path, error.message());
}

void RemoveFile(const std::string& path) { ChangeFile(path, std::make_shared<Removal>(path)); }

}  // namespace hearken
