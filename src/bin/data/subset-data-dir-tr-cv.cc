#include "base/tool.h"
#include "datadir/data-dir-subset.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Divide a data directory into a training and a validation set with no speaker in common.\n"
        "Neither is ever empty. If there is only one speaker, the percentage is of its utterances.",
        "subset-data-dir-tr-cv --cv-spk-percent=5 data/all data/train data/valid");
    cli.AcceptScriptOptions();
    hearken::HoldOutOptions options;
    options.Register(cli);
    const auto [source, train, valid] = cli.Parse("src-dir", "train-dir", "valid-dir");
    if (cli.WasSet("cv-spk-percent") &&
        (cli.WasSet("cv-utt-percent") || options.speaker_percent == 0)) {
      throw hearken::UsageError("give --cv-spk-percent above 0, or else --cv-utt-percent");
    }
    hearken::HoldOutDataDir(source, train, valid, options);
  });
}
