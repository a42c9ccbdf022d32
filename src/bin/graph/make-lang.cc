#include "base/counted.h"
#include "base/tool.h"
#include "graph/fst/lang-directory.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Compile a lexicon into a lang directory: symbol tables, T.fst and L.fst.\n"
        "<dict-dir> holds lexicon.txt (word unit...) or lexiconp.txt (word probability unit...).\n"
        "Its units.txt (unit id) is optional; without it, units are numbered in byte order.",
        "make-lang --dict-type=char data/local/dict data/lang");
    LangOptions options;
    options.Register(cli);
    const auto [dictionary, directory] = cli.Parse("dict-dir", "lang-dir");

    const Lexicon lexicon = ReadDictionaryDirectory(dictionary, options.OptionalSpace());
    WriteLangDirectory(lexicon, options, directory);
    LogInfo("{}, {} and {}; the network needs {} outputs",
            Counted(lexicon.words.size() - 1, "word"),
            Counted(lexicon.entries.size(), "pronunciation"), Counted(lexicon.units.size(), "unit"),
            lexicon.units.size() + 1);
  });
}
