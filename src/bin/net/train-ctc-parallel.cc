#include "train/eesen/single-epoch-tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Train a network with CTC for one pass over the features, in the order given.\n"
        "Gradients are summed over a batch, not averaged. net-train runs a whole schedule.",
        "train-ctc-parallel --num-sequence=10 --learn-rate=4e-5 --momentum=0.9 ark:input.ark "
        "ark:labels.txt exp/nnet.iter0 exp/nnet.iter1");
    hearken::SingleEpochOptions options;
    options.RegisterBatching(cli);
    cli.Add("sequence-out-file", &options.sequence_out_file,
            "Write each utterance's greedy decoding to this file, as 'key | label frame posterior "
            "| ...'.");
    options.jobs.Register(cli);
    cli.Add("utts-per-avg", &options.utts_per_avg,
            "With --num-jobs above 1, the utterances that each job trains on between two "
            "averagings of the weights.");
    RunSingleEpochTool(cli, options);
  });
}
