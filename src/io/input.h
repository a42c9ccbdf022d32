#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "io/byte-stream.h"

namespace hearken {

// A buffered source of bytes. Every failure throws Error.
class Input {
 public:
  static constexpr int kEnd = -1;

  // Opens one of Kaldi's extended file names: a path, "-" or "" for standard input,
  // "command |", or "path:offset". Gzip data is recognised and inflated.
  explicit Input(const std::string& name);

  // Opens a path, whatever characters it holds; never runs a command.
  static Input FromPath(const std::string& path);

  // Reads an open file, which is at its start; `name` is for messages.
  static Input FromDescriptor(Descriptor file, std::string name);

  // Reads from memory; `name` is for messages.
  static Input FromBytes(std::string bytes, std::string name);

  Input(Input&&) noexcept;
  Input& operator=(Input&&) noexcept;
  // Without Close, a command that is still running is ended silently.
  ~Input();

  // The name for messages.
  const std::string& name() const { return name_; }

  // The next byte, or kEnd. Reaching the end of a command that failed throws.
  int Peek() { return HasMore() ? static_cast<unsigned char>(*next_) : kEnd; }
  int Get() { return HasMore() ? static_cast<unsigned char>(*next_++) : kEnd; }

  // Up to `count` (at most 4096) next bytes, left unread; fewer only at the end.
  std::string_view PeekBytes(size_t count);

  // As many next bytes as are at hand, left unread; none only at the end.
  std::string_view PeekSome() { return HasMore() ? std::string_view(next_, buffered()) : ""; }

  // Consumes bytes that PeekBytes or PeekSome has just shown.
  void Skip(size_t count) { next_ += count; }

  // Reads exactly `size` bytes or throws "cut short".
  void Read(void* data, size_t size) {
    if (size == 0 || size > buffered()) return ReadAcrossBuffers(data, size);
    std::memcpy(data, next_, size);
    next_ += size;
  }

  // Reads up to `size` bytes; returns 0 only at the end.
  size_t ReadSome(void* data, size_t size);

  // Reads through the next '\n', which is dropped. False at the end.
  bool ReadLine(std::string& line);

  // The same, but "\r\n" and a lone '\r' also end a line.
  bool ReadTypedLine(std::string& line);

  // Everything that is left.
  std::string ReadAll();

  // Of the next byte.
  int64_t offset() const { return end_offset_ - static_cast<int64_t>(buffered()); }

  // The regular file whose bytes these are, at the same offsets. Null for a pipe or for gzip.
  const Descriptor* PlainFile();

  // Moves to a byte of a plain file.
  void Seek(int64_t offset);

  // If the byte-order mark of UTF-16 or UTF-32 comes next, delivers UTF-8 from now on.
  void DecodeByMark();

  // While counting is on, LineNumber is one more than the number of '\n' consumed under it.
  void CountLines(bool on);
  int64_t LineNumber();

  // Waits for a command, and throws if it failed.
  void Close();

 private:
  Input(std::unique_ptr<ByteSource> source, std::string name, bool may_be_gzip);

  size_t buffered() const { return end_ - next_; }
  bool HasMore() { return next_ != end_ || Refill(); }

  // Adds to the buffered bytes; false at the end.
  bool Refill();
  void ReadAcrossBuffers(void* data, size_t size);
  bool ReadUntilLineEnd(std::string& line, bool return_ends_line);

  std::unique_ptr<ByteSource> source_;  // Null after Close.
  std::string name_;
  std::unique_ptr<char[]> buffer_;
  const char* next_;
  const char* end_;
  int64_t end_offset_ = 0;  // Of end_, in the source.
  size_t refill_size_;
  bool may_be_gzip_;
  const char* counted_ = nullptr;  // How far lines are counted; null while counting is off.
  int64_t line_number_ = 1;
};

}  // namespace hearken
