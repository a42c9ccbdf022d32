#include "base/tool.h"
#include "commands/transcribe-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Turn recordings into text, subtitles or timed words.\n"
        "<model> is a model directory, a Hugging Face folder, or hf:OWNER/NAME to download one.\n"
        "<audio> is files, folders of them, - for standard input, a Kaldi data directory or "
        "scp:FILE.\n"
        "Files may be WAV, FLAC, MP3, Ogg, AAC, video and more, of any sample rate and length.",
        "hearken transcribe --format srt --output-dir subtitles model lectures/");
    cli.AcceptScriptOptions();
    hearken::TranscribeOptions options;
    options.Register(cli);
    const std::vector<std::string> arguments =
        cli.ParseList(std::array<std::string_view, 2>{"model", "audio..."});
    RunTranscribeCommand(options, cli, arguments[0], {arguments.begin() + 1, arguments.end()});
  });
}
