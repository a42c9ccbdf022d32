#include "base/tool.h"
#include "graph/fst/determinize-star.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/openfst-algorithms.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Minimize an FST without moving its costs or labels.",
                 "fstdeterminizestar --use-log=true composed.fst | fstminimizeencoded >LG.fst");
    float delta = kDefaultCostDelta;
    cli.Add("delta", &delta, "Round the costs to multiples of this before minimizing.");
    const auto [in, out] = cli.Parse("[fst]", "[fst-out]");
    if (!(delta >= 1e-20F && delta < Transducer::kNever)) {
      throw UsageError("--delta must be above 0, not {}", delta);
    }
    const Transducer minimized = MinimizeEncoded(ReadFst(in), delta);
    SaveFst(minimized, Output(out));
  });
}
