#include "base/input-record.h"
#include "base/tool.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Copy a network, to change between text and binary or to drop its outer layers.",
                 "net-copy --binary=false exp/final.nnet exp/final.txt");
    bool binary = true;
    int first = 0;
    int last = 0;
    cli.Add("binary", &binary, "Write the model in binary form.");
    cli.Add("remove-first-layers", &first, "The number of layers to remove at the input end.");
    cli.Add("remove-last-layers", &last,
            "The number of layers to remove at the output end; a softmax counts as one.");
    const auto [in, out] = cli.Parse("model-in", "model-out");

    auto model = hearken::ReadObject<hearken::Nnet>(in);
    hearken::WithContext(in, [&] { RemoveLayers(first, last, model); });
    hearken::AllowRewrite(in);  // A model may be edited in place.
    hearken::WriteObject(out, binary, model);
  });
}
