#include "base/tally.h"
#include "base/tool.h"
#include "table/table.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Write the number of columns of features.\n"
        "A table gets that of each utterance; a plain file that of the first with any frames.",
        "feat-to-dim scp:feats.scp -");
    const auto [in, out] = cli.Parse("feats-rspecifier", "dim-wspecifier-or-file");

    TableReader<Matrix> reader(in);
    if (IsTableSpecifier(out)) {
      TableWriter<int32_t> writer(out);
      Tally tally;
      for (const auto& [key, feats] : reader) {
        writer.Write(key, feats.cols());
        tally.Done();
      }
      tally.RequireSome();
      writer.Close();
      return;
    }
    for (const auto& [key, feats] : reader) {
      if (feats.empty()) continue;
      Output output(out);
      output.Write(fmt::format("{}\n", feats.cols()));
      output.Close();
      return;
    }
    throw Error("{} holds no frames, so it has no dimension", in);
  });
}
