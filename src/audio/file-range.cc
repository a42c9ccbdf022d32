#include "audio/file-range.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "io/limits.h"
#include "io/media-type.h"
#include "io/scratch.h"

namespace hearken {
namespace {

constexpr int64_t kBlockBytes = 1 << 16;

}  // namespace

FileRange FileRange::Part(int64_t begin, int64_t end) const {
  HEARKEN_CHECK(begin >= 0 && begin <= end && end <= size_);
  FileRange part = *this;
  part.begin_ += begin;
  part.size_ = end - begin;
  part.position_ = 0;
  return part;
}

std::string FileRange::Bytes(int64_t offset, int64_t count) const {
  std::string bytes(std::max<int64_t>(0, std::min(count, size_ - offset)), '\0');
  bytes.resize(file_->ReadAt(begin_ + offset, bytes.data(), bytes.size(), "the audio"));
  return bytes;
}

int64_t FileRange::Find(std::string_view pattern, int64_t offset) const {
  for (; offset < size_; offset += kBlockBytes) {
    const std::string block = Bytes(offset, kBlockBytes + std::ssize(pattern));
    if (const void* found = memmem(block.data(), block.size(), pattern.data(), pattern.size())) {
      return offset + (static_cast<const char*>(found) - block.data());
    }
  }
  return size_;
}

int64_t FileRange::Read(void* data, int64_t count) noexcept {
  count = std::min(count, size_ - position_);
  if (count <= 0) return 0;
  count = pread(file_->number(), data, count, begin_ + position_);
  if (count > 0) position_ += count;
  return count;
}

int64_t FileRange::Seek(int64_t offset, int whence) noexcept {
  const int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position_ : size_;
  if (offset < -base || offset > INT64_MAX - base) return -1;
  return position_ = base + offset;
}

int64_t SkipId3(const FileRange& file, int64_t offset) {
  while (const int64_t size = Id3Bytes(file.Bytes(offset, 10))) offset += size;
  return offset;
}

Descriptor Spool(const std::function<std::string()>& next) {
  constexpr size_t kMostInMemory = 8 << 20;
  std::string bytes;
  bool ended = false;
  while (!ended && bytes.size() < kMostInMemory) {
    const std::string block = next();
    ended = block.empty();
    bytes += block;
  }
  Descriptor file = ended ? Descriptor(memfd_create("audio", MFD_CLOEXEC)) : OpenNamelessFile();
  do {
    if (!file.is_open() || !file.WriteAll(bytes.data(), bytes.size())) {
      throw Error("cannot keep piped audio in {}: {}; set TMPDIR", ScratchDirectory(),
                  SystemMessage(errno));
    }
  } while (!ended && !(bytes = next()).empty());
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

Descriptor Spool(Input& input) {
  return Spool([&] { return ReadUpTo(input, kBlockBytes); });
}

}  // namespace hearken
