#include "base/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <optional>

#include "base/build-info.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

constexpr char kInThisFile = 0;

std::string Parent(const std::string& path) { return path.substr(0, path.rfind('/')); }

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string FolderAboveWith(std::string_view file) {
  std::string folder = ProgramDirectory();
  while (!folder.empty() && !Exists(fmt::format("{}/{}", folder, file))) folder = Parent(folder);
  return folder;
}

// Nothing if this code is in a program, and not in the shared library.
std::optional<std::string> FindNearLibrary(std::initializer_list<const char*> folders,
                                           std::string_view file_name) {
  Dl_info self{};
  if (dladdr(&kInThisFile, &self) == 0 || self.dli_fname == nullptr ||
      std::string_view(self.dli_fname).find("/libhearken.so") == std::string_view::npos)
    return std::nullopt;
  for (const char* folder : folders) {
    std::string path = fmt::format("{}{}/{}", Parent(self.dli_fname), folder, file_name);
    if (Exists(path)) return path;
  }
  return "";
}

}  // namespace

std::string ProgramDirectory() {
  std::array<char, PATH_MAX> path{};
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) {
    throw Error("cannot find this program's folder in /proc/self/exe: {}", SystemMessage(errno));
  }
  return Parent(path.data());
}

std::string RootDirectory() { return FolderAboveWith("utils/common.sh"); }

std::string FindModule(std::string_view file_name) {
  // The shared library has them beside it in a build, and below it once installed.
  if (const auto path = FindNearLibrary({"", "/hearken/lib"}, file_name)) return *path;
  // Tools lie one level below the folder that holds lib; test programs may lie in it or two below.
  std::string folder = ProgramDirectory();
  for (int level = 0; level < 3; ++level, folder = Parent(folder)) {
    std::string path = fmt::format("{}/lib/{}", folder, file_name);
    if (Exists(path)) return path;
  }
  return "";
}

std::string FindTool(std::string_view name) {
  // In a wheel, once installed, and in a build.
  if (const auto path = FindNearLibrary({"", "/hearken/bin", "/../bin"}, name)) return *path;
  const std::string path = fmt::format("{}/{}", ProgramDirectory(), name);
  return Exists(path) ? path : "";
}

std::string PathVariable(const char* name) {
  const std::string path = EnvironmentVariable(name);
  return path.starts_with("~/") ? EnvironmentVariable("HOME") + path.substr(1) : path;
}

std::string UserCacheDirectory() {
  if (std::string folder = PathVariable("XDG_CACHE_HOME"); !folder.empty()) return folder;
  if (EnvironmentVariable("HOME").empty())
    throw Error("there is no folder for the cache; set HOME or XDG_CACHE_HOME");
  return EnvironmentVariable("HOME") + "/.cache";
}

std::string CacheDirectory() {
  const std::string own = PathVariable("HEARKEN_CACHE");
  return own.empty() ? UserCacheDirectory() + "/hearken" : own;
}

std::string InstallationPrefix() {
  constexpr std::string_view kTools = "/lib/hearken/bin";
  const std::string folder = ProgramDirectory();
  if (!folder.ends_with(kTools)) return "";
  return folder == kTools ? "/" : folder.substr(0, folder.size() - kTools.size());
}

std::string MakeCommand() {
  std::string command = "make";
  if (const std::string prefix = InstallationPrefix(); !prefix.empty()) {
    // Only `make install` leaves a manifest.
    command += " -C /path/to/hearken-sources ";
    command +=
        Exists(prefix + "/lib/hearken/manifest") ? "install PREFIX=" + ShellQuote(prefix) : "deb";
  } else if (const std::string root = FolderAboveWith("tools/make/cuda.mk"); !root.empty()) {
    command += " -C " + ShellQuote(root);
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
