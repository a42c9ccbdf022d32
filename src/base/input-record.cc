#include "base/input-record.h"

#include <sys/stat.h>

#include <atomic>
#include <mutex>
#include <optional>

#include "base/hash-set.h"
#include "base/random.h"

namespace hearken {
namespace {

std::atomic<bool> recording = false;
std::mutex mutex;
HashSet inputs;
HashSet exempt;

// The size and time tell a file from a deleted one whose inode it has taken over.
std::optional<uint64_t> Identify(const std::string& path) {
  struct stat status {};
  if (!recording || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  uint64_t hash = DeriveSeed(status.st_dev, status.st_ino);
  for (const int64_t part : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}) {
    hash = DeriveSeed(hash, part);
  }
  return hash;
}

void Add(const std::string& path, HashSet& set) {
  if (const std::optional<uint64_t> file = Identify(path)) {
    const std::lock_guard lock(mutex);
    set.Insert(*file);
  }
}

}  // namespace

void StartRecordingInputs() { recording = true; }
void RecordInput(const std::string& path) { Add(path, inputs); }
void AllowRewrite(const std::string& path) { Add(path, exempt); }

bool IsProtectedInput(const std::string& path) {
  const std::optional<uint64_t> file = Identify(path);
  const std::lock_guard lock(mutex);
  return file && inputs.Contains(*file) && !exempt.Contains(*file);
}

}  // namespace hearken
