#pragma once
#include <string>
#include <string_view>
#include <vector>

// What `hearken` can run: each program that the build made from src/bin/<area>/<name>.cc. One
// named hearken-<word> is the command `hearken <word>`, so a new command is only a new main.
namespace hearken {

struct BuiltTool {
  std::string area;
  std::string name;

  bool is_command() const;
  // What follows `hearken` to run it.
  std::string word() const;
  std::string Path() const;
};

// In order of area and name, without `hearken` itself.
std::vector<BuiltTool> ListBuiltTools();

// The commands, then the tools by area, each with the first line of its --help.
std::string DescribeTools();

// Replaces this process with the command, the tool, or a script such as steps/make_fbank.sh.
[[noreturn]] void RunCommand(std::string_view word, std::vector<std::string> arguments);

}  // namespace hearken
