#include <algorithm>

#include "base/tool.h"
#include "graph/fst/fst-text.h"
#include "text/words.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Print FST text without the arcs of the listed words.",
                 "arpa2fst lm.arpa | fstprint | remove-oovs oovs.txt");
    cli.AcceptScriptOptions();
    const auto [list_name, fst_name] = cli.Parse("word-list", "[fst-text]");

    LineReader list(list_name);
    const std::vector<std::string> words = ReadWordList(list);
    int64_t removed = 0;
    EditFstText(fst_name, [&](std::string_view input, std::string_view output) {
      const bool is_listed = std::ranges::binary_search(words, input) ||
                             (output != input && std::ranges::binary_search(words, output));
      removed += is_listed ? 1 : 0;
      return !is_listed;
    });
    LogInfo("arcs removed: {}", removed);
  });
}
