#include "base/tool.h"
#include "commands/segment/segment-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Cut long recordings into sentences for training, by aligning their transcripts.\n"
        "The corpus is a folder of recordings, each with a same-named .txt, .srt, .vtt or\n"
        ".TextGrid file, or anything else that hearken train takes. <out-dir> becomes a Kaldi\n"
        "data directory, and its doubtful.tsv lists the stretches that are left out.",
        "hearken segment hf:nvidia/parakeet-ctc-0.6b interviews data/train");
    cli.AcceptScriptOptions();
    hearken::SegmentCommandOptions options;
    options.Register(cli);
    const auto [model, corpus, out] = cli.Parse("model", "corpus", "out-dir");
    RunSegmentCommand(options, cli, model, corpus, out);
  });
}
