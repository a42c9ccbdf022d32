#include "base/tool.h"
#include "lm/arpa.h"
#include "lm/ngram-mixture.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Mix two ARPA models into one, with the words of both.",
                 "interpolate-ngram --fit=held-out.txt domain.arpa general.arpa.gz mixed.arpa");
    double weight = 0.5;
    std::string fit;
    cli.Add("weight", &weight,
            "The interpolation weight of the first model; the second gets the rest.");
    cli.Add("fit", &fit,
            "A text of held-out sentences, one on each line. The weight that gives it the lowest "
            "perplexity is used, in place of --weight.");
    const auto [first_name, second_name, out] = cli.Parse("first-arpa", "second-arpa", "arpa-out");
    if (!(weight > 0 && weight < 1)) throw UsageError("--weight must be above 0 and below 1");
    if (!fit.empty() && cli.WasSet("weight")) throw UsageError("give --weight or --fit, not both");

    const NgramModel first = ReadArpaFile(first_name);
    const NgramModel second = ReadArpaFile(second_name);
    if (!fit.empty()) {
      LineReader text(fit);
      weight = FitInterpolationWeight(first, second, text);
      LogInfo("the first model's weight is {:.3f}", weight);
    }
    WriteArpaFile(InterpolateNgrams(first, second, weight), out);
  });
}
