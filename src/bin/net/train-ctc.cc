#include "train/eesen/single-epoch-tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Train a network with CTC for one pass, updating it after each utterance.",
                 "train-ctc --learn-rate=4e-5 --momentum=0.9 ark:input.ark ark:labels.txt "
                 "exp/nnet.iter0 exp/nnet.iter1");
    hearken::SingleEpochOptions options;
    options.UpdateAfterEachUtterance();
    cli.Add("token-symbol-table", &options.token_symbol_table,
            "A units.txt or tokens.txt. With it, each utterance's greedy decoding is printed to "
            "standard error.");
    RunSingleEpochTool(cli, options);
  });
}
