#include "base/tool.h"
#include "lexicon/piece-dictionary.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Learn word pieces from sentences with SentencePiece, and spell their words with them.\n"
        "<dict-dir> gets tokens.model, units.txt, lexicon.txt and lexicon_numbers.txt. It serves\n"
        "as the lang directory of training; decode with hearken graph --tokens tokens.model\n"
        "--blank first.",
        "cut -d' ' -f2- data/*/text | make-piece-lexicon --pieces=500 - data/pieces");
    int pieces = 500;
    cli.Add("pieces", &pieces, "The most pieces to make; a small text gives fewer.");
    const auto [text, directory] = cli.Parse("sentences", "dict-dir");
    if (pieces < 2) throw hearken::UsageError("--pieces must be at least 2");
    hearken::LineReader reader(text);
    WritePieceDictionary(reader, pieces, directory);
  });
}
