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
    cli.Add("weight", &weight, "The first model's share.");
    cli.Add("fit", &fit,
            "Instead, choose the share that suits these sentences, which neither model saw.");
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
