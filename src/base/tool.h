#pragma once
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"

namespace hearken {

// A tool's interface: its description, options and positional arguments.
class CommandLine : public Options {
 public:
  explicit CommandLine(std::vector<std::string> words) : words_(std::move(words)) {}

  // The first line of `description` stands alone as a summary. `example` is a whole command.
  void Describe(std::string_view description, std::string_view example);

  // For a tool that stands in for one of Eesen's scripts: "--name value" works too, and each pair
  // of `short_names`, such as {"-f", "--field"}, spells an option another way.
  void AcceptScriptOptions(std::vector<std::pair<std::string, std::string>> short_names = {});

  // Applies the options and returns one argument for each name. A name in square brackets is
  // optional, and its argument empty when left out. Handles --help, --config, --verbose and
  // --print-args.
  template <typename... Names>
  std::array<std::string, sizeof...(Names)> Parse(Names... names) {
    const std::array<std::string_view, sizeof...(Names)> list{names...};
    std::vector<std::string> values = ParseList(list);
    std::array<std::string, sizeof...(Names)> arguments;
    std::move(values.begin(), values.end(), arguments.begin());
    return arguments;
  }

  // The same, but returns just the arguments given; a name that ends in "..." may repeat.
  std::vector<std::string> ParseList(std::span<const std::string_view> names);

 private:
  std::vector<std::string> words_;
  bool script_options_ = false;
  std::vector<std::pair<std::string, std::string>> short_names_;
  std::string description_;
  std::string example_;
  std::string config_;
  int verbose_ = 0;
  bool print_args_ = false;
};

// The whole of a main function. Runs `body` and turns any exception into one line on standard
// error. Returns the exit status: 0, 1 for bad data, 2 for bad usage, or 141 (silently) when the
// reader of standard output has gone.
int RunTool(int argc, char** argv, void (*body)(CommandLine&));

}  // namespace hearken
