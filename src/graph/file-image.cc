#include "graph/file-image.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "graph/compact/compact-format.h"
#include "graph/fst/fst-header.h"
#include "io/input.h"

namespace hearken {

class FileImage::PlainFile {
 public:
  explicit PlainFile(const Descriptor& file)
      : file_(Descriptor::Duplicate(file.number())),
        stamp_(Stamp()),
        size_(std::get<0>(stamp_)),
        loaded_(size_ / kChunkBytes + 1) {
    void* data = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<char*>(data);
    madvise(data_, size_, MADV_NOHUGEPAGE);
  }
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;
  ~PlainFile() { munmap(data_, size_); }

  std::string_view bytes() const { return {data_, size_}; }

  void Load(std::string_view part, const std::string& name) {
    const size_t begin = part.data() - data_;
    const size_t last = (begin + part.size() + kChunkBytes - 1) / kChunkBytes;
    for (size_t chunk = begin / kChunkBytes; chunk < last; ++chunk) {
      if (loaded_[chunk].load(std::memory_order_acquire)) continue;
      const std::lock_guard lock(mutex_);
      if (part.size() == size_) madvise(data_, size_, MADV_HUGEPAGE);
      size_t end = chunk;
      while (end < last && !loaded_[end].load(std::memory_order_relaxed)) ++end;
      const size_t offset = chunk * kChunkBytes;
      const size_t count = std::min(end * kChunkBytes, size_) - offset;
#ifdef MADV_POPULATE_WRITE
      // One call for all the pages is cheaper than a fault for each. Older kernels refuse it.
      madvise(data_ + offset, count, MADV_POPULATE_WRITE);
#endif
      if (file_.ReadAt(static_cast<int64_t>(offset), data_ + offset, count, name) < count ||
          Stamp() != stamp_) {
        throw Error(
            "{} was overwritten while in use; start again, and next time replace it with mv", name);
      }
      for (size_t done = chunk; done < end; ++done)
        loaded_[done].store(true, std::memory_order_release);
    }
  }

 private:
  static constexpr size_t kChunkBytes = 16 << 10;

  std::tuple<size_t, int64_t, int64_t> Stamp() const {
    struct stat status {};
    fstat(file_.number(), &status);
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  Descriptor file_;
  std::tuple<size_t, int64_t, int64_t> stamp_;
  size_t size_;
  char* data_ = nullptr;
  std::vector<std::atomic<bool>> loaded_;
  std::mutex mutex_;
};

FileImage::FileImage(const std::string& name) {
  constexpr size_t kStartBytes = 64;
  constexpr size_t kMostReadAtOnce = 32 << 20;
  Input input(name);
  name_ = input.name();
  const std::string_view start = input.PeekBytes(kStartBytes);
  if (!start.starts_with(kFstMagic) && !start.starts_with(compact::kMagic)) {
    copy_ = start;
  } else if (const Descriptor* file = input.offset() == 0 ? input.PlainFile() : nullptr) {
    file_ = std::make_unique<PlainFile>(*file);
    Load(bytes().size() <= kMostReadAtOnce ? bytes() : bytes().substr(0, kStartBytes));
  } else {
    copy_ = input.ReadAll();
    input.Close();
  }
}

FileImage::FileImage(std::string name, std::string bytes)
    : name_(std::move(name)), copy_(std::move(bytes)) {}

FileImage::FileImage(FileImage&& other) noexcept = default;
FileImage::~FileImage() = default;

std::string_view FileImage::bytes() const { return file_ ? file_->bytes() : copy_; }

void FileImage::Load(std::string_view part) const {
  if (file_) file_->Load(part, name_);
}

}  // namespace hearken
