#include "base/tool.h"
#include "model/lstm/topology.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the prototype of an LSTM network, for net-initialize.",
                 "model-topo --input-feat-dim=120 --lstm-layer-num=4 --lstm-cell-dim=320 "
                 "--target-num=46 --fgate-bias-init=1 >exp/nnet.proto");
    cli.AcceptScriptOptions();
    hearken::TopologyOptions options;
    options.Register(cli);
    cli.Parse();

    fmt::print("{}", MakePrototype(options));
  });
}
