#include "base/tool.h"
#include "commands/front/locate.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print where a part of Hearken is, or list them all.\n"
        "The parts are tools, steps, utils, egs (the recipes), path.sh, docs and cuda-module.\n"
        "Sourcing path.sh puts the tools on the PATH, ahead of Kaldi's.",
        "ln -s \"$(hearken locate steps)\" \"$(hearken locate utils)\" .");
    const std::vector<std::string> part = cli.ParseList(std::array<std::string_view, 1>{"[part]"});
    fmt::print("{}", part.empty() ? hearken::DescribeParts() : hearken::LocatePart(part[0]) + '\n');
  });
}
