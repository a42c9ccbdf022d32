#include "base/tool.h"
#include "graph/fst/grammar-fst.h"
#include "lm/arpa.h"
#include "lm/ngram-restrict.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Cut an ARPA language model down to the words of a symbol table, and normalize it again.",
        "restrict-ngram --order=3 data/lang/words.txt big.arpa.gz lm.arpa.gz");
    ArpaOptions options;
    bool ignore_case = false;
    bool prune = false;
    cli.Add("order", &options.max_order, "Leave out the n-grams above this order.");
    cli.Add("ignore-case", &ignore_case,
            "Keep a word that the table has only in another ASCII letter case, in the table's "
            "spelling.");
    cli.Add("prune-low-probabilities", &prune,
            "Drop the n-grams that are less probable than backing off would make them.");
    const auto [table_name, in, out] = cli.Parse("symbol-table", "arpa", "arpa-out");
    if (options.max_order < 1) {
      throw UsageError("--order must be 1 or more, not {}", options.max_order);
    }

    const SymbolTable table = SymbolTable::Read(table_name);
    LineReader reader(in);
    NgramModel model = ReadArpa(reader, options);
    const int32_t size_read = model.size();
    const GrammarLabels labels = LookUpWords(model, table, ignore_case);
    ReportDroppedWords(model, labels, reader.name());
    model = RestrictVocabulary(model, table, labels.words);
    if (prune) model = PruneLowProbabilities(model);
    Output output(out);
    WriteArpa(model, output);
    output.Close();
    LogInfo("kept {} of {} n-grams", model.size() - 1, size_read - 1);
  });
}
