#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "io/byte-stream.h"

namespace hearken {

// A buffered sink of bytes. A file appears, whole, only at Close; until then an older file of
// that name is untouched. Failures throw Error, or BrokenPipe for standard output.
class Output {
 public:
  // Opens one of Kaldi's extended file names: a path, "-" or "" for standard output, or
  // "| command". A path that ends in .gz is compressed.
  explicit Output(const std::string& name);

  // Opens a path, whatever characters it holds; never runs a command.
  static Output ToPath(const std::string& path);

  // Appends to `bytes`, which is complete after Flush or Close.
  static Output ToBytes(std::string& bytes);

  Output(Output&&) noexcept;
  Output& operator=(Output&&) noexcept;
  // Without Close, the file is discarded.
  ~Output();

  const std::string& name() const { return name_; }

  void Write(const void* data, size_t size) {
    if (size == 0 || size > kBufferSize - buffered_) return WriteAcrossBuffers(data, size);
    std::memcpy(buffer_.get() + buffered_, data, size);
    buffered_ += size;
  }
  void Write(std::string_view text) { Write(text.data(), text.size()); }
  void Put(char c) { Write(&c, 1); }

  // Bytes written so far.
  int64_t offset() const { return flushed_ + static_cast<int64_t>(buffered_); }

  void Flush();

  // Makes Close force the file to the disk before it replaces the old one.
  void SyncOnClose() { sync_ = true; }

  // Publishes the file, or waits for the command and throws if it failed.
  void Close();

 private:
  static constexpr size_t kBufferSize = 64 << 10;

  Output(std::unique_ptr<ByteSink> sink, std::string name);
  void WriteAcrossBuffers(const void* data, size_t size);
  void RequireNoGap() const;
  void Send(const void* data, size_t size);

  std::unique_ptr<ByteSink> sink_;  // Null after Close.
  std::string name_;
  std::unique_ptr<char[]> buffer_;
  size_t buffered_ = 0;
  int64_t flushed_ = 0;
  bool sync_ = false;
  bool has_gap_ = false;  // A write failed, so the file must never be published.
};

// Writes a whole file, as Output::ToPath does.
void WriteFile(const std::string& path, std::string_view bytes);

}  // namespace hearken
