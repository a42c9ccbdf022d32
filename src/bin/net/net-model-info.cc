#include "base/tool.h"
#include "model/lstm/nnet-info.h"
#include "model/lstm/quantized-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print a network's sizes and statistics of its weights, to standard error.",
                 "net-model-info exp/final.nnet 2>&1 | grep input-dim");
    const auto [in] = cli.Parse("model-in");

    hearken::LogBareLine(DescribeModel(hearken::ReadObject<hearken::InferenceNnet>(in)));
  });
}
