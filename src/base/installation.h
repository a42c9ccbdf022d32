#pragma once
#include <string>
#include <string_view>

namespace hearken {

// The folder of the running program, with links resolved and no final slash.
std::string ProgramDirectory();

// The folder of steps/ and utils/: the checkout, or PREFIX/lib/hearken. Empty if the program was
// copied away from them.
std::string RootDirectory();

// The path of a module, such as libhearken-cuda.so, that was built with this program; or empty.
std::string FindModule(std::string_view file_name);

// The path of a tool that was built with this program or library; or empty.
std::string FindTool(std::string_view name);

// An environment variable, with ~/ expanded. Empty if it is not set.
std::string PathVariable(const char* name);

// $XDG_CACHE_HOME, or ~/.cache.
std::string UserCacheDirectory();
// $HEARKEN_CACHE, or Hearken's folder in that. Either throws Error if there is none.
std::string CacheDirectory();

// Where this program is installed, as in "/usr/local". Empty if it is not.
std::string InstallationPrefix();

// The command that builds this program again, as in "make -C /home/me/hearken". For an installed
// one it also installs or packages it. Variables may be appended.
std::string MakeCommand();

// Lines of a report on the installation, each after a newline. `command` may be empty.
std::string ReportLine(std::string_view title, std::string_view text);
std::string ReportFix(std::string_view remedy, std::string_view command);

}  // namespace hearken
