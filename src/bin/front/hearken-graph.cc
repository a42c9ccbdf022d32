#include "base/tool.h"
#include "commands/graph-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Build a decoding graph for any CTC model from its tokens and a language model.\n"
        "Words are spelled with the tokens unless there is a lexicon, and take their letter case.\n"
        "Given a model directory, it replaces that model's graph and keeps its tuned weights.",
        "hearken graph --tokens vocab.json --lm lm.arpa.gz graph");
    cli.AcceptScriptOptions();
    hearken::GraphBuildOptions options;
    options.Register(cli);
    const auto [directory] = cli.Parse("graph-dir");
    RunGraphCommand(options, directory);
  });
}
