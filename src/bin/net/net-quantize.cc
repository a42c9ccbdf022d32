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

    const auto model = hearken::ReadObject<hearken::Nnet>(in);
    const hearken::InferenceNnet result{hearken::WithContext(in, [&] { return Quantize(model); })};
    hearken::WriteObject(out, true, result);
  });
}
