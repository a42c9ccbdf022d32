#include "base/tool.h"
#include "table/copy.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Copy a table of matrices, or a file that holds one.\n"
        "The scale applies first, then the log, exp or softmax, then the power.",
        "copy-matrix scp:data/train/cmvn.scp ark,t:-");
    hearken::CopyOptions options;
    options.Register(cli);
    hearken::MatrixChange change;
    change.Register(cli);
    const auto [in, out] = cli.Parse("rspecifier-or-file", "wspecifier-or-file");
    change.Check();
    hearken::CopyTableOrFile<hearken::Matrix>(
        in, out, options, [&](hearken::Matrix& matrix) { change.Apply(matrix); });
  });
}
