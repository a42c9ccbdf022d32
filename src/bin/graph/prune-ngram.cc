#include "base/tool.h"
#include "lm/arpa.h"
#include "lm/ngram-pruning.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Shrink an ARPA model by dropping the n-grams that back-off predicts best.",
                 "prune-ngram --max-ngrams=1000000 big.arpa.gz small.arpa.gz");
    PruningOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("arpa-in", "arpa-out");
    options.Check();
    const NgramModel model = ReadArpaFile(in);
    WriteArpaFile(WithContext(in, [&] { return PruneNgrams(model, options); }), out);
  });
}
