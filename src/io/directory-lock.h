#pragma once
#include <string>

#include "io/descriptor.h"

namespace hearken {

// Keeps a second run out of a directory, by a lock on the file .lock in it, as lock_directory in
// utils/common.sh does. The system drops the lock when its process ends, however that happens.
class DirectoryLock {
 public:
  // If another run holds the lock, it throws or `waits`. Warns if the file system has no locks.
  explicit DirectoryLock(const std::string& directory, bool waits = false);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  void Sign(const std::string& text) const;

  Descriptor file_;
};

}  // namespace hearken
