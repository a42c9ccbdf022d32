#include "base/tool.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/quantized-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Round a network's weights to 8 bits, for faster inference on the CPU.\n"
        "net-output-extract runs the result. It cannot be trained or edited, so keep the original.",
        "net-quantize exp/final.nnet exp/final.int8");
    const auto [in, out] = cli.Parse("model-in", "model-out");

    const hearken::InferenceNnet model(hearken::ReadObject<hearken::Nnet>(in));
    hearken::WriteObject(out, true, hearken::WithContext(in, [&] { return model.Quantized(); }));
  });
}
