#include "base/tool.h"
#include "graph/fst/grammar-fst.h"
#include "lm/arpa.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Print the words of an ARPA language model that a symbol table lacks.\n"
        "Warns of how many they are, and fails if they are all of them.",
        "find-arpa-oovs data/lang/words.txt lm.arpa.gz >oovs.txt");
    cli.AcceptScriptOptions();
    bool quiet = false;
    cli.Add(
        "quiet", &quiet,
        "Only list the words: do not warn of their number, or fail if the table lacks them all.");
    const auto [table_name, arpa_name] = cli.Parse("symbol-table", "[arpa]");

    const SymbolTable table = SymbolTable::Read(table_name);
    LineReader reader(arpa_name);
    const NgramModel model = ReadArpa(reader, {.max_order = 1});
    const GrammarLabels labels = LookUpWords(model, table);
    if (!quiet) ReportDroppedWords(model, labels, reader.name());
    Output output("-");
    for (const auto word : DroppedWords(model, labels)) output.Write(fmt::format("{}\n", word));
    output.Close();
  });
}
