#include "base/installation.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "base/build-info.h"
#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

std::string Parent(const std::string& path) { return path.substr(0, path.rfind('/')); }

}  // namespace

std::string ProgramDirectory() {
  std::array<char, PATH_MAX> path{};
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) {
    throw Error("cannot find this program's folder in /proc/self/exe: {}", SystemMessage(errno));
  }
  return Parent(path.data());
}

std::string MakeCommand() {
  std::string command = "make";
  for (std::string folder = ProgramDirectory(); !folder.empty(); folder = Parent(folder)) {
    if (access((folder + "/tools/make/cuda.mk").c_str(), F_OK) == 0) {
      command += " -C " + ShellQuote(folder);
      break;
    }
  }
  const std::string variant = BuildVariant();
  return variant == "release" ? command : command + " VARIANT=" + variant;
}

std::string ReportLine(std::string_view title, std::string_view text) {
  return fmt::format("\n  {:<8} {}", title, text);
}

std::string ReportFix(std::string_view remedy, std::string_view command) {
  if (command.empty()) return ReportLine("Fix:", remedy);
  return ReportLine("Fix:", fmt::format("{}:", remedy)) + ReportLine("", command);
}

}  // namespace hearken
