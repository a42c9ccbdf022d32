#include "base/tool.h"
#include "datadir/line-list.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print each utterance with its speaker, from lines of a speaker and utterances.",
                 "spk2utt-to-utt2spk data/train/spk2utt");
    const auto [in] = cli.Parse("[spk2utt]");
    hearken::PrintUtt2spk(in);
  });
}
