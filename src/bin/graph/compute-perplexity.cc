#include "base/tool.h"
#include "lm/arpa.h"
#include "lm/ngram-scoring.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Print an ARPA model's perplexity on a text with one sentence on each line.\n"
        "Sentence ends count as words. Unknown words are counted apart, and cut the history.",
        "compute-perplexity lm.arpa.gz held-out.txt");
    const auto [arpa, text_name] = cli.Parse("arpa", "text");
    LineReader text(text_name);
    fmt::print("{}", DescribePerplexity(ReadArpaFile(arpa), text));
  });
}
