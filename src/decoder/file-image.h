#pragma once
#include <cstddef>
#include <string>
#include <string_view>

namespace hearken {

// All the bytes of a graph. A plain file is memory-mapped, so that jobs share one copy of it;
// a pipe or a compressed file is read, but only its first bytes if those are not a graph's.
class FileImage {
 public:
  // `name` is an extended file name, as for Input.
  explicit FileImage(const std::string& name);
  FileImage(FileImage&& other) noexcept;
  ~FileImage();

  // Brings in all the pages now, which is quicker than one by one if all will be read.
  void ReadAhead() const;

  std::string_view bytes() const { return mapping_.empty() ? copy_ : mapping_; }

  // The name for messages.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::string_view mapping_;
  std::string copy_;
};

}  // namespace hearken
