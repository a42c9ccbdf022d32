#include "base/error.h"

#include <stdexcept>
#include <system_error>

namespace hearken {

void Error::AddContext(std::string_view context) {
  message_ = fmt::format("{}: {}", context, message_);
}

std::string SystemMessage(int error_number) {
  return std::generic_category().message(error_number);
}

void FailCheck(const char* condition, const char* file, int line) {
  throw std::logic_error(fmt::format("{}:{}: check failed: {}", file, line, condition));
}

}  // namespace hearken
