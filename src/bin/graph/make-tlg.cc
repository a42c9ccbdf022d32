#include "base/tool.h"
#include "graph/fst/decoding-graph.h"
#include "lm/arpa.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Build the decoding graph from a lang directory and an ARPA language model.\n"
        "Writes TLG.fst, G.fst and words.txt, and reports missing words and the graph's size.",
        "make-tlg --text=data/dev/text data/lang lm.arpa.gz exp/graph");
    std::string text;
    cli.Add("text", &text, "A data directory's text file, whose out-of-vocabulary rate is logged.");
    const auto [lang_directory, arpa, directory] = cli.Parse("lang-dir", "arpa", "graph-dir");

    const Lang lang = ReadLangDirectory(lang_directory);
    LineReader reader(arpa);
    const NgramModel model = ReadArpa(reader);
    const DecodingGraph graph =
        WithContext(reader.name(), [&] { return MakeDecodingGraph(lang, model); });
    ReportVocabulary(lang, model, graph);
    if (!text.empty()) ReportCoverage(graph, text);
    WriteGraphDirectory(lang, graph, directory);
  });
}
