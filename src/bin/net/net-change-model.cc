#include "base/input-record.h"
#include "base/tool.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Replace all the dropout settings of a network's BiLSTM layers.\n"
        "With no options, this turns dropout off.",
        "net-change-model --forwarddrop=0.2 --forwardstep=true exp/nnet.iter8 exp/dropout.nnet");
    bool binary = true;
    hearken::DropoutSpec dropout;
    cli.Add("binary", &binary, "Write the model in binary form.");
    cli.Add("forwarddrop", &dropout.forward,
            "Forward dropout: the probability of dropping each output of a layer. It needs "
            "--forwardstep or --forwardseq.");
    cli.Add("forwardstep", &dropout.forward_step,
            "Draw a new forward dropout mask for each frame.");
    cli.Add("forwardseq", &dropout.forward_sequence,
            "Draw one forward dropout mask for each utterance.");
    cli.Add("recurrentdrop", &dropout.recurrent,
            "Recurrent dropout: the probability of dropping each LSTM cell. It needs --rnndrop or "
            "--nmldrop, and --recurrentstep or --recurrentseq.");
    cli.Add("recurrentstep", &dropout.recurrent_step,
            "Draw a new recurrent dropout mask for each frame.");
    cli.Add("recurrentseq", &dropout.recurrent_sequence,
            "Draw one recurrent dropout mask for each utterance.");
    cli.Add("rnndrop", &dropout.rnn_drop,
            "Recurrent dropout zeroes a cell's whole state (RNNDrop).");
    cli.Add("nmldrop", &dropout.no_memory_loss,
            "Recurrent dropout zeroes only a cell's update (dropout without memory loss).");
    cli.Add("twiddleforward", &dropout.twiddle,
            "For each layer and utterance, apply either forward or recurrent dropout, chosen at "
            "random.");
    const auto [in, out] = cli.Parse("model-in", "model-out");
    dropout.Check();

    auto model = hearken::ReadObject<hearken::Nnet>(in);
    hearken::WithContext(in, [&] { SetDropout(dropout, model); });
    hearken::AllowRewrite(in);  // A model may be edited in place.
    hearken::WriteObject(out, binary, model);
  });
}
