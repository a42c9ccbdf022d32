#include "base/tool.h"
#include "graph/fst/fst-text.h"
#include "text/words.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Print FST text with #0 for each <eps> input, as on a grammar's back-off arcs.",
                 "arpa2fst lm.arpa | fstprint | eps2disambig | s2eps");
    cli.AcceptScriptOptions();
    const auto [name] = cli.Parse("[fst-text]");
    EditFstText(name, [](std::string_view& input, std::string_view /*output*/) {
      if (input == kBackoffSymbol) {
        throw Error("an arc reads {} already; remove that word, or this step", kBackoffSymbol);
      }
      if (input == kEpsilonSymbol) input = kBackoffSymbol;
      return true;
    });
  });
}
