#include "base/tool.h"
#include "graph/fst/lang-directory.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Print the token FST T, which removes CTC's blanks and repeats, as FST text.",
        "ctc-token-fst tokens.txt | fstcompile --isymbols=tokens.txt --osymbols=tokens.txt");
    cli.AcceptScriptOptions();
    TokenOptions options;
    options.Register(cli);
    const auto [tokens] = cli.Parse("tokens");
    PrintTokenFst(tokens, options.rules);
  });
}
