#include "base/tool.h"
#include "commands/train/train-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Train a recognizer on your recordings and their transcripts.\n"
        "<corpus> is a folder of audio files, each with its words in a .txt, .lab, .srt, .vtt or\n"
        "TextGrid file of the same name; a CSV, TSV or JSON-lines file that lists them; "
        "LibriSpeech;\n"
        "or a Kaldi data directory. With little speech, or long recordings that are not cut into\n"
        "sentences, give --from. After Ctrl-C, the same command resumes.",
        "hearken train recordings my-model");
    cli.AcceptScriptOptions();
    hearken::TrainCommandOptions options;
    options.Register(cli);
    const auto [corpus, model_dir] = cli.Parse("corpus", "model-dir");
    RunTrainCommand(options, cli, corpus, model_dir);
  });
}
