#pragma once
#include <string>

namespace hearken {

// The file or command that this thread read from last, for the message if memory runs out.
inline std::string& LastInputName() {
  thread_local std::string name;
  return name;
}

}  // namespace hearken
