#include "base/tool.h"
#include "feat/transform/cmvn-tables.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Sum features and their squares, for apply-cmvn.\n"
        "A table gets statistics for each utterance, or each speaker with --spk2utt;\na plain file "
        "gets one set for all the features.",
        "compute-cmvn-stats --spk2utt=ark:spk2utt scp:feats.scp ark,scp:cmvn.ark,cmvn.scp");
    CmvnStatsOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("feats-rspecifier", "stats-wspecifier-or-file");
    ComputeCmvnStats(options, in, out);
  });
}
