#pragma once
#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace hearken {

// Bad input or a failed system call. The message says where, what was found and what to do.
class Error : public std::exception {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : message_(fmt::format(format, std::forward<Args>(args)...)) {}

  const char* what() const noexcept override { return message_.c_str(); }

  // Puts "context: " before the message, as the error passes a layer that knows more.
  void AddContext(std::string_view context);

 private:
  std::string message_;
};

// A command line that makes no sense, whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The reader of our standard output went away. It has its own story to tell, so the tool ends
// without a message.
class BrokenPipe : public std::exception {
 public:
  const char* what() const noexcept override { return "broken pipe"; }
};

// Calls `action`; an Error that it throws gains `context`.
template <typename Action>
decltype(auto) WithContext(std::string_view context, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (Error& error) {
    error.AddContext(context);
    throw;
  }
}

// The system's words for an errno value.
std::string SystemMessage(int error_number);

[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

}  // namespace hearken

// For our own bugs, never for bad input. Throws std::logic_error.
#define HEARKEN_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::hearken::FailCheck(#condition, __FILE__, __LINE__))
