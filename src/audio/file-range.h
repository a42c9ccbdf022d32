#pragma once
#include <cstdint>
#include <functional>
#include <string>

#include "io/descriptor.h"
#include "io/input.h"

namespace hearken {

// Part of an open file, which a library reads through callbacks as if it were a whole one. The
// descriptor must outlive it.
class FileRange {
 public:
  explicit FileRange(const Descriptor& file) : file_(&file), size_(file.Size().value_or(0)) {}

  int64_t size() const { return size_; }
  FileRange Part(int64_t begin, int64_t end) const;

  // Fewer than `count` only at the end. Throws Error.
  std::string Bytes(int64_t offset, int64_t count) const;

  // Where `pattern` first stands, from `offset` on; size() if nowhere.
  int64_t Find(std::string_view pattern, int64_t offset) const;

  // As read and lseek. They return -1 on failure and never throw, since C code calls them.
  int64_t Read(void* data, int64_t count) noexcept;
  int64_t Seek(int64_t offset, int whence) noexcept;
  int64_t position() const { return position_; }

 private:
  const Descriptor* file_;
  int64_t begin_ = 0;
  int64_t size_;
  int64_t position_ = 0;
};

// Where the audio starts, after any ID3v2 tags at `offset`.
int64_t SkipId3(const FileRange& file, int64_t offset);

// Keeps piped audio where a decoder can move about in it: a few megabytes in memory, and more in a
// nameless file under TMPDIR. `next` gives the bytes, and none at the end.
Descriptor Spool(const std::function<std::string()>& next);
Descriptor Spool(Input& input);

}  // namespace hearken
