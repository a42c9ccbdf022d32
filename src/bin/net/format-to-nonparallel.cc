#include "base/input-record.h"
#include "base/tool.h"
#include "model/lstm/nnet-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Copy a network, dropping 'Parallel' from its layers' markers.\n"
        "Eesen's scripts do this to a finished model. Hearken treats both markers alike.",
        "format-to-nonparallel exp/nnet/nnet.iter25 exp/final.nnet");
    bool binary = true;
    cli.Add("binary", &binary, "Write the model in binary form.");
    const auto [in, out] = cli.Parse("model-in", "model-out");

    auto model = hearken::ReadObject<hearken::Nnet>(in);
    for (hearken::LayerSpec& layer : model.layers) layer.parallel = false;
    hearken::AllowRewrite(in);  // A model may be edited in place.
    hearken::WriteObject(out, binary, model);
  });
}
