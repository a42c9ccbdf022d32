#include "base/build-info.h"
#include "base/tool.h"
#include "commands/front/commands.h"

int main(int argc, char** argv) {
  // The options belong to the command, so CommandLine does not parse them.
  static const std::vector<std::string> words(argv + 1, argv + argc);
  return hearken::RunTool(argc, argv, [](hearken::CommandLine&) {
    const std::string first = words.empty() ? "help" : words[0];
    if (first == "--version") {
      fmt::print("hearken {}\n", hearken::BuildVersion());
    } else if (first != "help" && first != "--help" && first != "-h") {
      hearken::RunCommand(first, {words.begin() + 1, words.end()});
    } else if (words.size() > 1 && words[1] != "help") {
      hearken::RunCommand(words[1], {"--help"});
    } else {
      fmt::print(
          "Run one of Hearken's commands or tools, or a script of its steps/, utils/ or egs/.\n\n"
          "Usage:   hearken <command, tool or script> [<arguments>...]\n"
          "         hearken help [<command, tool or script>]\n"
          "         hearken --version\n"
          "Example: hearken doctor\n{}",
          hearken::DescribeTools());
    }
  });
}
