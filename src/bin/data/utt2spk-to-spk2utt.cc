#include "base/tool.h"
#include "datadir/line-list.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print each speaker with its utterances, from lines of an utterance and a speaker.",
        "utt2spk-to-spk2utt data/train/utt2spk");
    const auto [in] = cli.Parse("[utt2spk]");
    hearken::PrintSpk2utt(in);
  });
}
