#pragma once
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace hearken {

// All the bytes of a graph, in memory of its own. A mapping would kill the process when the file is
// overwritten in place. A large plain file is read a part at a time, as the parts are asked for;
// anything else is read at once, but only its first bytes if those are not a graph's.
class FileImage {
 public:
  // `name` is an extended file name, as for Input.
  explicit FileImage(const std::string& name);
  // For a graph that was built in memory.
  FileImage(std::string name, std::string bytes);
  FileImage(FileImage&& other) noexcept;
  ~FileImage();

  // Only what Load has covered holds the file's bytes. The rest reads as zeros.
  std::string_view bytes() const;

  // `part` lies within bytes(). Threads may call it at once. Throws Error if the file has changed.
  void Load(std::string_view part) const;

  // The name for messages.
  const std::string& name() const { return name_; }

 private:
  class PlainFile;

  std::string name_;
  std::unique_ptr<PlainFile> file_;
  std::string copy_;  // Without a plain file.
};

}  // namespace hearken
