#include <algorithm>

#include "base/tool.h"
#include "graph/fst/fst-reader.h"

namespace hearken {
namespace {

// The answer is the exit status, but "no" is not an error: few back-off grammars are stochastic.
bool is_stochastic = true;

void Run(CommandLine& cli) {
  cli.Describe(
      "Test whether the probabilities that leave each state of an FST sum to 1.\n"
      "Prints the two extremes of -ln of that sum, and exits with status 1 unless both are near 0.",
      "fstisstochastic data/lang_test/G.fst");
  float delta = 0.01F;
  bool use_log = true;
  cli.Add("delta", &delta, "The tolerance: how far from 0 the two printed values may be.");
  cli.Add("test-in-log", &use_log,
          "Test in the log semiring, which adds the probabilities; false takes the highest.");
  const auto [name] = cli.Parse("[fst]");

  const Transducer fst = ReadFst(name);
  double least = Transducer::kNever;
  double most = -Transducer::kNever;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    const double cost = LeavingCost(fst, state, use_log);
    least = std::min(least, cost);
    most = std::max(most, cost);
  }
  is_stochastic = least >= -delta && most <= delta;
  // In Kaldi's order.
  fmt::print("{:g} {:g}\n", use_log ? most : least, use_log ? least : most);
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  const int status = hearken::RunTool(argc, argv, hearken::Run);
  return status == 0 && !hearken::is_stochastic ? 1 : status;
}
