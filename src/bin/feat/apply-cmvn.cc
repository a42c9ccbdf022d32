#include "base/tool.h"
#include "feat/transform/cmvn-tables.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Normalise the mean, and optionally the variance, of features.\n"
        "The statistics are a table by utterance, one by speaker with --utt2spk, or a plain file.",
        "apply-cmvn --norm-vars=true --utt2spk=ark:utt2spk scp:cmvn.scp scp:feats.scp ark:-");
    ApplyCmvnOptions options;
    options.Register(cli);
    const auto [stats, in, out] =
        cli.Parse("stats-rspecifier-or-file", "feats-rspecifier", "feats-wspecifier");
    ApplyCmvnToTable(options, stats, in, out);
  });
}
