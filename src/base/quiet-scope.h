#pragma once
#include <string_view>

namespace hearken {

// Gets the messages that a QuietScope keeps from standard error, on the thread that logs them.
using QuietLog = void (*)(bool is_warning, std::string_view text);
void SetQuietLog(QuietLog log);

// While one exists, its thread prints nothing. For code that runs inside someone else's program.
class QuietScope {
 public:
  QuietScope();
  QuietScope(const QuietScope&) = delete;
  QuietScope& operator=(const QuietScope&) = delete;
  ~QuietScope();
};

}  // namespace hearken
