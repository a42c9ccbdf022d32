#include "base/tool.h"
#include "commands/pack-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Make a model directory of an experiment of net-train's or Eesen's.\n"
        "The graph is built from the lang directory's units and lexicon, and from --lm or else "
        "the\n"
        "G.fst that lies beside a TLG.fst. With --int8 the network is stored in 8 bits.",
        "hearken pack --lm lm.arpa --train-data data/train --valid-data data/valid exp/ctc "
        "data/lang model");
    cli.AcceptScriptOptions();
    hearken::PackOptions options;
    options.Register(cli);
    const auto [experiment, lang, model] = cli.Parse("experiment-dir", "lang-dir", "model-dir");
    RunPackCommand(options, cli, experiment, lang, model);
  });
}
