#include "decoder/file-image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "graph/compact-format.h"
#include "graph/fst-header.h"
#include "io/file-group.h"
#include "io/input.h"

namespace hearken {
namespace {

// Empty unless `path` is a regular file that can be mapped.
std::string_view Map(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const size_t size = fstat(file, &status) == 0 ? status.st_size : 0;
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return data == MAP_FAILED ? std::string_view() : std::string_view(static_cast<char*>(data), size);
}

void Unmap(std::string_view& mapping) {
  if (!mapping.empty()) munmap(const_cast<char*>(mapping.data()), mapping.size());
  mapping = {};
}

}  // namespace

FileImage::FileImage(const std::string& name) {
  Input input(name);
  name_ = input.name();
  // The mapping serves only if it shows what Input does, which may inflate or run a command.
  constexpr size_t kCompared = 64;
  const std::string_view beginning = input.PeekBytes(kCompared);
  mapping_ = Map(PendingPath(name));
  if (!mapping_.empty() && mapping_.substr(0, kCompared) == beginning) return;
  Unmap(mapping_);
  if (!beginning.starts_with(kFstMagic) && !beginning.starts_with(compact::kMagic)) {
    copy_ = beginning;
    return;
  }
  copy_ = input.ReadAll();
  input.Close();
}

FileImage::FileImage(FileImage&& other) noexcept
    : name_(std::move(other.name_)),
      mapping_(std::exchange(other.mapping_, {})),
      copy_(std::move(other.copy_)) {}

FileImage::~FileImage() { Unmap(mapping_); }

void FileImage::ReadAhead() const {
#ifdef MADV_POPULATE_READ  // Before Linux 5.14 the call fails, which does no harm.
  if (!mapping_.empty())
    madvise(const_cast<char*>(mapping_.data()), mapping_.size(), MADV_POPULATE_READ);
#endif
}

}  // namespace hearken
