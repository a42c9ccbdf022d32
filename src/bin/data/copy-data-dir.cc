#include "base/tool.h"
#include "datadir/data-dir-copy.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Copy a data directory, optionally with new names for its utterances and speakers.\n"
        "utt2uniq then gives each utterance's old name. Audio and archives are not copied.",
        "copy-data-dir --utt-prefix=noisy- --spk-prefix=noisy- data/train data/train_noisy");
    cli.AcceptScriptOptions();
    hearken::DataDirCopyOptions options;
    options.Register(cli);
    const auto [source, destination] = cli.Parse("src-dir", "dest-dir");
    hearken::CopyDataDir(options, source, destination);
  });
}
