#pragma once
// The one door to OpenFst, for source files only: OpenFst defines LOG and CHECK globally. What is
// included here compiles as C++20 with both 1.7.9 and 1.8; VectorFst and the cached FSTs of 1.7.9
// do not, so reach those through fst::script.
#include <fst/const-fst.h>
#include <fst/flags.h>
#include <fst/fst.h>

#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {

// While one lives, OpenFst's errors neither end the process nor reach standard error. OpenFst
// logs to std::cerr, which is global, so only one thread at a time may hold a guard.
class OpenFstGuard {
 public:
  OpenFstGuard() : previous_(std::cerr.rdbuf(&messages_)) {
    // By name, since the variable is FLAGS_... in 1.7 and FST_FLAGS_... in 1.8.
    FlagRegister<bool>::GetRegister()->SetFlag("fst_error_fatal", "false");
  }
  OpenFstGuard(const OpenFstGuard&) = delete;
  OpenFstGuard& operator=(const OpenFstGuard&) = delete;
  ~OpenFstGuard() { std::cerr.rdbuf(previous_); }

  // Unless `succeeded`, throws "<problem> (OpenFst: <its first message>)".
  void Require(bool succeeded, std::string_view problem) const {
    if (succeeded) return;
    const std::string messages = messages_.str();
    std::string_view first = std::string_view(messages).substr(0, messages.find('\n'));
    if (first.starts_with("ERROR:")) first = Trim(first.substr(first.find(':') + 1));
    if (first.empty()) throw Error("{}", problem);
    throw Error("{} (OpenFst: {})", problem, Printable(first));
  }

 private:
  std::stringbuf messages_;
  std::streambuf* previous_;
};

// Takes ownership of a result that is a raw pointer in 1.7 and may be a unique_ptr in 1.8.
template <typename T>
std::unique_ptr<T> Own(T* result) {
  return std::unique_ptr<T>(result);
}
template <typename T>
std::unique_ptr<T> Own(std::unique_ptr<T> result) {
  return result;
}

}  // namespace hearken
