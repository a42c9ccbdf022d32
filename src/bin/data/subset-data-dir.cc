#include "base/tool.h"
#include "io/data-dir-split.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Copy the listed utterances or speakers of a data directory to another.",
                 "subset-data-dir --spk-list=valid.list --exclude data/all data/train");
    hearken::SubsetOptions options;
    options.Register(cli);
    const auto [source, destination] = cli.Parse("src-dir", "dest-dir");
    hearken::SubsetDataDir(source, destination, options);
  });
}
