#pragma once
#include <span>
#include <string>
#include <vector>

namespace hearken {

// What a folder holds, to any depth. Links are followed, but no folder is entered twice.
struct FolderListing {
  struct Failure {
    std::string path;
    std::string cause;
  };

  explicit FolderListing(const std::string& folder);

  std::vector<std::string> recordings;  // Known by their extension or by their first bytes.
  std::vector<std::string> others;      // Regular files.
  std::vector<std::string> ignored;     // Hidden names, FIFOs and the like.
  std::vector<Failure> failures;  // Folders that cannot be read, and recordings that are no files.
};

// A key for each file: its stem or, where files share a stem, its path with '_' for '/'.
std::vector<std::string> KeysOfFiles(std::span<const std::string> paths);

}  // namespace hearken
