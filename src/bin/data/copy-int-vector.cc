#include "base/tool.h"
#include "table/copy.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Copy a table of integer vectors, such as labels, or a file that holds one.",
                 "copy-int-vector 'ark:gunzip -c labels.tr.gz |' ark,t:-");
    hearken::CopyOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("rspecifier-or-file", "wspecifier-or-file");
    hearken::CopyTableOrFile<std::vector<int32_t>, hearken::PackedIntegers>(in, out, options,
                                                                            [](auto&) {});
  });
}
