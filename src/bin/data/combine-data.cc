#include "base/tool.h"
#include "datadir/data-dir-combine.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Join data directories into one, which is named first.\n"
        "A file that some lack is left out, but segments and utt2uniq are made where needed.",
        "combine-data data/train data/train_read data/train_calls");
    cli.AcceptScriptOptions();
    hearken::CombineOptions options;
    options.Register(cli);
    const std::array<std::string_view, 2> names{"dest-dir", "src-dir..."};
    const std::vector<std::string> dirs = cli.ParseList(names);
    hearken::CombineDataDirs(options, std::span(dirs).subspan(1), dirs[0]);
  });
}
