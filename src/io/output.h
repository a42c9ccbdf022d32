#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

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

  const std::string& name() const;

  void Write(const void* data, size_t size);
  void Write(std::string_view text);
  void Put(char c);

  // Bytes written so far.
  int64_t offset() const;

  void Flush();

  // Makes Close force the file to the disk before it replaces the old one.
  void SyncOnClose();

  // Publishes the file, or waits for the command and throws if it failed.
  void Close();
};

// Writes a whole file, as Output::ToPath does.
void WriteFile(const std::string& path, std::string_view bytes);

}  // namespace hearken
