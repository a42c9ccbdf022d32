#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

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

  // Reads from memory; `name` is for messages.
  static Input FromBytes(std::string bytes, std::string name);

  Input(Input&&) noexcept;
  Input& operator=(Input&&) noexcept;
  // Without Close, a command that is still running is ended silently.
  ~Input();

  // The name for messages.
  const std::string& name() const;

  // The next byte, or kEnd. Reaching the end of a command that failed throws.
  int Peek();
  int Get();

  // Up to `count` (at most 4096) next bytes, left unread; fewer only at the end.
  std::string_view PeekBytes(size_t count);

  // Reads exactly `size` bytes or throws "cut short".
  void Read(void* data, size_t size);

  // Reads up to `size` bytes; returns 0 only at the end.
  size_t ReadSome(void* data, size_t size);

  // Reads through the next '\n', which is dropped. False at the end.
  bool ReadLine(std::string& line);

  // Everything that is left.
  std::string ReadAll();

  // Waits for a command, and throws if it failed.
  void Close();
};

}  // namespace hearken
