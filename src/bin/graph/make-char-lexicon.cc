#include "base/counted.h"
#include "base/tool.h"
#include "lexicon/lexicon.h"
#include "text/words.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Spell a list of words with UTF-8 characters, into lexicon.txt and units.txt.\n"
        "The list has one word on each line. A word in angle brackets, such as <UNK>, is one unit.",
        "make-char-lexicon words.list data/local/dict");
    std::string space_unit(kDefaultSpaceUnit);
    cli.Add("space-char", &space_unit, "The name of the unit between words; empty for none.");
    const auto [list_name, directory] = cli.Parse("word-list", "dict-dir");

    LineReader reader(list_name);
    const std::vector<std::string> words = ReadWordList(reader);
    if (words.empty()) throw Error("{}: no words; give one on each line", reader.name());
    const Lexicon lexicon = SpellWords(words, space_unit);
    WriteDictionaryDirectory(lexicon, directory);
    LogInfo("spelled {} with {}", Counted(words.size(), "word"),
            Counted(lexicon.units.size(), "unit"));
  });
}
