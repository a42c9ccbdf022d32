#pragma once
#include <string>
#include <string_view>

namespace hearken {

// The folder of the running program, with links resolved and no final slash.
std::string ProgramDirectory();

// The command that builds this program again, as in "make -C /home/me/hearken".
std::string MakeCommand();

// Lines of a report on the installation, each after a newline. `command` may be empty.
std::string ReportLine(std::string_view title, std::string_view text);
std::string ReportFix(std::string_view remedy, std::string_view command);

}  // namespace hearken
