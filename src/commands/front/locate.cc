#include "commands/front/locate.h"

#include <filesystem>
#include <vector>

#include "base/error.h"
#include "base/installation.h"
#include "base/strings.h"
#include "matrix/probe/module-file.h"

namespace hearken {
namespace {

struct Part {
  std::string_view name;
  std::string path;

  bool Exists() const {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  }
};

std::vector<Part> ListParts() {
  const std::string root = RootDirectory();
  const auto in_root = [&](const char* path) { return root.empty() ? "" : root + '/' + path; };
  const std::string prefix = InstallationPrefix();
  return {{"tools", ProgramDirectory()},
          {"steps", in_root("steps")},
          {"utils", in_root("utils")},
          {"egs", in_root("egs")},
          {"path.sh", in_root("utils/template/path.sh")},
          {"docs", prefix.empty() ? in_root("docs") : prefix + "/share/doc/hearken"},
          {"cuda-module", FindCudaModule()}};
}

}  // namespace

std::string LocatePart(std::string_view name) {
  std::string names;
  for (const Part& part : ListParts()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", part.name);
    if (part.name != name) continue;
    if (part.Exists()) return part.path;
    if (name == "cuda-module") throw Error("there is no CUDA module; `hearken doctor` says more");
    throw Error("cannot find {} from {}; install Hearken again, whole", name, ProgramDirectory());
  }
  throw UsageError("'{}' is no part of Hearken; choose from {}", Printable(name), names);
}

std::string DescribeParts() {
  std::string text;
  for (const Part& part : ListParts()) {
    if (part.Exists()) text += fmt::format("{:<12} {}\n", part.name, part.path);
  }
  return text;
}

}  // namespace hearken
