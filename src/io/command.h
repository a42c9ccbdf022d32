#pragma once
#include <memory>
#include <string>

#include "io/byte-stream.h"

namespace hearken {

// Shell commands, run by bash with pipefail, or by sh where there is no bash. One that is
// abandoned is killed with all that it started, before its pipe closes: a command that feeds us
// then has no broken pipe to complain of, and one that we feed cannot take a part for the whole.
std::unique_ptr<ByteSource> ReadFromCommand(const std::string& command);
std::unique_ptr<ByteSink> WriteToCommand(const std::string& command);

}  // namespace hearken
