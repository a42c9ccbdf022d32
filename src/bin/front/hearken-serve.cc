#include "base/tool.h"
#include "commands/serve-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Serve a model over HTTP and WebSocket, for live streams and uploaded files.\n"
        "<model> is a model directory, a Hugging Face folder, or hf:OWNER/NAME.\n"
        "It speaks Vosk's WebSocket protocol at /, and OpenAI's at /v1/audio/transcriptions.\n"
        "It also has /health, Prometheus metrics at /metrics, and a page with live captions at /.",
        "hearken serve --port 2700 model");
    cli.AcceptScriptOptions();
    hearken::ServeOptions options;
    options.Register(cli);
    const auto [model] = cli.Parse("model");
    RunServeCommand(options, cli, model);
  });
}
