#include "base/tool.h"
#include "commands/listen-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Recognise live speech from the microphone or a pipe, and print the words as they come.\n"
        "The model is a model directory, a Hugging Face folder, or hf:OWNER/NAME.\n"
        "With -, standard input has raw 16-bit little-endian mono samples at --rate, or a WAV.",
        "hearken listen --phrases commands.txt model");
    cli.AcceptScriptOptions();
    hearken::ListenOptions options;
    options.Register(cli);
    const auto [model, source] = cli.Parse("model", "[-]");
    RunListenCommand(options, cli, model, source);
  });
}
