#pragma once
#include <string>

namespace hearken {

// The folder of the running program, with links resolved and no final slash.
std::string ProgramDirectory();

// The command that builds this program again, as in "make -C /home/me/hearken".
std::string MakeCommand();

}  // namespace hearken
