#include "base/tool.h"
#include "graph/fst/fst-text.h"
#include "text/words.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Print FST text with <eps> for each <s> and </s>.",
                 "arpa2fst lm.arpa | fstprint | eps2disambig | s2eps");
    cli.AcceptScriptOptions();
    const auto [name] = cli.Parse("[fst-text]");
    EditFstText(name, [](std::string_view& input, std::string_view& output) {
      for (std::string_view* label : {&input, &output}) {
        if (*label == kSentenceStart || *label == kSentenceEnd) *label = kEpsilonSymbol;
      }
      return true;
    });
  });
}
