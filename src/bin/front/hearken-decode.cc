#include "base/tool.h"
#include "commands/decode-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Turn any CTC model's output into words, with a graph from hearken graph.\n"
        "Posteriors are .npy files, folders of them or Kaldi archives. Each is a [frames, tokens]\n"
        "matrix of logits, log-probabilities or probabilities.",
        "hearken decode --hotwords names.txt graph logits/*.npy");
    cli.AcceptScriptOptions();
    hearken::DecodeCommandOptions options;
    options.Register(cli);
    const std::vector<std::string> arguments =
        cli.ParseList(std::array<std::string_view, 2>{"graph-dir", "posteriors..."});
    RunDecodeCommand(options, cli, arguments[0], {arguments.begin() + 1, arguments.end()});
  });
}
