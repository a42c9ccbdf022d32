#include "base/tool.h"
#include "commands/align-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Find the times of known words, and rank the transcripts that are probably wrong.\n"
        "The corpus is a folder of recordings of any length, each with a same-named .txt,\n"
        ".TextGrid, .srt or .vtt file, or anything else that hearken train takes.",
        "hearken align --format textgrid,srt model recordings aligned");
    cli.AcceptScriptOptions();
    hearken::AlignOptions options;
    options.Register(cli);
    const auto [model, corpus, out] = cli.Parse("model-dir", "corpus", "out-dir");
    RunAlignCommand(options, cli, model, corpus, out);
  });
}
