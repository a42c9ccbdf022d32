#pragma once
#include <cstddef>
#include <memory>
#include <string>

namespace hearken {

// Replaces several files together. While a group is open, the files that its thread closes or
// removes stay as they were for everyone else, though Input and FileExists on that thread see the
// change. So a full disk, an error or a kill before Commit leaves all the old files.
//
// A group inside another becomes part of it.
class FileGroup {
 public:
  FileGroup();
  FileGroup(const FileGroup&) = delete;
  FileGroup& operator=(const FileGroup&) = delete;
  // Without Commit, nothing changes.
  ~FileGroup();

  // Ends the group, and makes the changes in order, by renames that need no room. `marker` is the
  // file written last, by which readers know that the set is whole. Its old version goes first, so
  // that a kill among the renames cannot leave a mixture that looks whole.
  void Commit(const std::string& marker = "");

 private:
  size_t first_;  // Of the thread's waiting changes.
  bool is_open_ = true;
};

// Where this thread reads `path` from: a file that waits in a group, or nothing ("") if a removal
// waits, or else `path`.
std::string PendingPath(const std::string& path);

// The replacement or removal of one file.
class FileChange {
 public:
  virtual ~FileChange() = default;

  virtual std::string NewContents() const = 0;  // As PendingPath gives it.
  virtual void Prepare() {}                     // All that may fail for lack of room.
  virtual void RemoveOld() = 0;
  virtual void Apply() = 0;
};

// Makes the change now, or leaves it to this thread's group.
void ChangeFile(const std::string& path, std::shared_ptr<FileChange> change);

}  // namespace hearken
