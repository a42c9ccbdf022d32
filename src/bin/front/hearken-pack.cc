#include "base/tool.h"
#include "commands/pack-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Make a model directory from an experiment that net-train or Eesen trained.\n"
        "The graph is built from the units and lexicon of <lang-dir>, and from --lm or else\n"
        "<lang-dir>/G.fst. With --int8 the network is stored in 8 bits.",
        "hearken pack --lm lm.arpa --train-data data/train --valid-data data/valid exp/ctc "
        "data/lang model");
    cli.AcceptScriptOptions();
    hearken::PackOptions options;
    options.Register(cli);
    const auto [experiment, lang, model] = cli.Parse("experiment-dir", "lang-dir", "model-dir");
    RunPackCommand(options, cli, experiment, lang, model);
  });
}
