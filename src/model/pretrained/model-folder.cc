#include "model/pretrained/model-folder.h"

#include "base/error.h"
#include "io/files.h"

namespace hearken {

ModelFolder ModelFolder::At(const std::string& directory) {
  const auto has = [=](const std::string& file) { return IsRegularFile(directory + '/' + file); };
  return {directory,
          [=](const std::string& file) { return has(file) ? directory + '/' + file : ""; }, has};
}

std::string ModelFolder::Require(const std::string& file) const {
  std::string path = fetch(file);
  if (path.empty()) throw Error("{} has no {}; {}", name, file, remedy);
  return path;
}

}  // namespace hearken
