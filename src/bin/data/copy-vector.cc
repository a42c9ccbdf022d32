#include "base/tool.h"
#include "table/copy.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Copy a table of vectors, or a file that holds one.",
                 "copy-vector --binary=false exp/model/label.counts -");
    hearken::CopyOptions options;
    options.Register(cli);
    int dim = -1;
    float scale = 1;
    cli.Add("change-dim", &dim, "Cut each vector to this size or pad it with zeros; -1 keeps it.");
    cli.Add("scale", &scale, "Multiply every value by this.");
    const auto [in, out] = cli.Parse("rspecifier-or-file", "wspecifier-or-file");

    hearken::CopyTableOrFile<std::vector<float>>(in, out, options, [&](std::vector<float>& vector) {
      if (dim >= 0) vector.resize(dim);
      for (float& value : vector) value *= scale;
    });
  });
}
