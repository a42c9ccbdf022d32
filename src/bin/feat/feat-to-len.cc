#include "base/tally.h"
#include "base/tool.h"
#include "table/table.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Write the number of frames of each utterance, or print the total.",
                 "feat-to-len scp:feats.scp ark,t:utt2num_frames");
    const auto [in, out] = cli.Parse("feats-rspecifier", "[lengths-wspecifier]");

    TableReader<Matrix> reader(in);
    TableWriter<int32_t> writer(out);
    Tally tally;
    int64_t total = 0;
    for (const auto& [key, feats] : reader) {
      writer.Write(key, feats.rows());
      total += feats.rows();
      tally.Done();
    }
    tally.RequireSome();
    writer.Close();
    if (out.empty()) fmt::print("{}\n", total);
  });
}
