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
    cli.Add("forwarddrop", &dropout.forward, "Probability of dropping each output of a layer.");
    cli.Add("forwardstep", &dropout.forward_step, "Draw the outputs' mask for each frame.");
    cli.Add("forwardseq", &dropout.forward_sequence, "Draw the outputs' mask for each utterance.");
    cli.Add("recurrentdrop", &dropout.recurrent, "Probability of dropping each cell.");
    cli.Add("recurrentstep", &dropout.recurrent_step, "Draw the cells' mask for each frame.");
    cli.Add("recurrentseq", &dropout.recurrent_sequence,
            "Draw the cells' mask for each utterance.");
    cli.Add("rnndrop", &dropout.rnn_drop, "A dropped cell loses its whole state.");
    cli.Add("nmldrop", &dropout.no_memory_loss, "A dropped cell loses only its update.");
    cli.Add("twiddleforward", &dropout.twiddle,
            "Toss a coin between the two dropouts, for each layer and utterance.");
    const auto [in, out] = cli.Parse("model-in", "model-out");
    dropout.Check();

    auto model = hearken::ReadObject<hearken::Nnet>(in);
    hearken::WithContext(in, [&] { SetDropout(dropout, model); });
    hearken::AllowRewrite(in);  // A model may be edited in place.
    hearken::WriteObject(out, binary, model);
  });
}
