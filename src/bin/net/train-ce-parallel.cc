#include "train/eesen/single-epoch-tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Train a network with cross-entropy for one pass over the features, in batches.\n"
        "The labels give each frame's class, as an output column counted from 0.",
        "train-ce-parallel --num-sequence=10 --learn-rate=4e-5 ark:input.ark ark:classes.txt "
        "exp/nnet.iter0 exp/nnet.iter1");
    hearken::SingleEpochOptions options;
    options.targets = hearken::Targets::kEachFrame;
    options.RegisterBatching(cli);
    RunSingleEpochTool(cli, options);
  });
}
