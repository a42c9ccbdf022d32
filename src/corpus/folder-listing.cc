#include "corpus/folder-listing.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/media-type.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

void List(const std::string& folder, std::set<std::string>& seen, FolderListing& listing) {
  std::error_code too_long;
  const std::string place = fs::canonical(folder, too_long);
  if (!seen.insert(too_long ? folder : place).second) return;
  // A model that `hearken train` has put within its own corpus.
  if (FileExists(folder + "/work/problems.txt")) return listing.ignored.push_back(folder);
  try {
    for (const std::string& name : ListDirectory(folder)) {
      const std::string path = fs::path(folder) / name;
      const bool is_hidden = name.starts_with('.') || name == "__MACOSX";
      const bool is_file = IsRegularFile(path);
      if (!is_hidden && is_file) {
        const bool is_recording =
            HasAudioExtension(path) || (!name.ends_with(".txt") && IsRecording(path));
        (is_recording ? listing.recordings : listing.others).push_back(path);
      } else if (!is_hidden && IsDirectory(path)) {
        List(path, seen, listing);
      } else if (!is_hidden && HasAudioExtension(path)) {
        listing.failures.push_back({path, FileExists(path)
                                              ? "it is not a regular file"
                                              : "it is a broken link, or its path is too long"});
      } else {
        listing.ignored.push_back(path);
      }
    }
  } catch (const Error& error) {
    listing.failures.push_back({folder, error.what()});
  }
}

}  // namespace

FolderListing::FolderListing(const std::string& folder) {
  std::set<std::string> seen;
  List(folder, seen, *this);
}

std::vector<std::string> KeysOfFiles(std::span<const std::string> paths) {
  const auto as_field = [](std::string key) {
    std::ranges::replace_if(key, IsSpace, '_');
    return key;
  };
  std::vector<std::string> keys;
  std::map<std::string, int> stems;
  for (const std::string& path : paths) {
    fs::path name = path == "-" ? "stdin" : path;
    if (name.extension() == ".gz") name.replace_extension();
    ++stems[as_field(keys.emplace_back(name.stem()))];
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    if (stems[as_field(keys[i])] == 1) continue;
    keys[i] = paths[i].substr(std::min(paths[i].find_first_not_of("./"), paths[i].size()));
    std::ranges::replace(keys[i], '/', '_');
  }
  return keys;
}

}  // namespace hearken
