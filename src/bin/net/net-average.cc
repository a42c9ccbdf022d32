#include "base/tool.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Average the weights of networks that have the same layers.\n"
        "The layers' settings and any accumulators are those of the first.",
        "net-average exp/nnet/nnet.iter24 exp/nnet/nnet.iter25 exp/average.nnet");
    bool binary = true;
    bool sum = false;
    cli.Add("binary", &binary, "Write the model in binary form.");
    cli.Add("sum", &sum, "Write the sum of the weights instead of their mean.");
    constexpr std::string_view kNames[] = {"model-in...", "model-out"};
    const std::vector<std::string> names = cli.ParseList(kNames);

    hearken::WriteObject(names.back(), binary,
                         hearken::AverageModels(std::span(names).first(names.size() - 1), sum));
  });
}
