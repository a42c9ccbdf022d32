#pragma once
#include <string>
#include <vector>

namespace hearken {

struct ChildOutcome {
  std::string output;  // Its standard output and error together.
  bool timed_out = false;
  int signal = 0;  // That ended it, if one did.
};

// Runs a program with no shell and no input, and kills it after so many seconds. `variable` is
// NAME=VALUE, and comes before ours. Throws Error if it cannot be started.
ChildOutcome RunChild(const std::vector<std::string>& words, const std::string& variable,
                      double seconds);

}  // namespace hearken
