#include "base/counted.h"
#include "base/tool.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Make a network with random weights from a prototype, which has a layer on each line.",
        "net-initialize --seed=1 exp/nnet.proto exp/nnet.iter0");
    bool binary = true;
    int64_t seed = 777;
    cli.Add("binary", &binary, "Write the model in binary form.");
    cli.Add("seed", &seed, "The random seed for the weights.");
    const auto [prototype, out] = cli.Parse("prototype-in", "model-out");

    const hearken::Nnet model = hearken::InitializeModel(prototype, seed);
    hearken::WriteObject(out, binary, model);
    hearken::LogInfo("made {} with {} parameters", hearken::Counted(model.layers.size(), "layer"),
                     model.parameters.size());
  });
}
