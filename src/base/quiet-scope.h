#pragma once

namespace hearken {

// While one exists, its thread logs nothing. For code that runs inside someone else's program.
class QuietScope {
 public:
  QuietScope();
  QuietScope(const QuietScope&) = delete;
  QuietScope& operator=(const QuietScope&) = delete;
  ~QuietScope();
};

}  // namespace hearken
