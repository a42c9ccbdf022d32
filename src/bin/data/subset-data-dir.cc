#include "base/tool.h"
#include "datadir/data-dir-subset.h"
#include "datadir/selection.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Copy n utterances of a data directory to another, or those that a list names.\n"
        "With no option, the n are spread evenly over the keys.",
        "subset-data-dir --first data/train 1000 data/train_1k");
    cli.AcceptScriptOptions();
    hearken::SubsetOptions options;
    options.Register(cli);
    const std::array<std::string_view, 3> names{"src-dir", "[n]", "dest-dir"};
    const std::vector<std::string> arguments = cli.ParseList(names);
    const int count =
        arguments.size() == 3 ? hearken::ParseCount(arguments[1], "the number of utterances") : 0;
    hearken::SubsetDataDir(arguments.front(), count, arguments.back(), options);
  });
}
