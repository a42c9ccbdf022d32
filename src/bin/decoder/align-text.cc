#include "base/tool.h"
#include "scoring/text-alignment.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Pair the words of references and hypotheses, with the fewest edits.\n"
        "From \"key a b c\" and \"key a d\" comes \"key a a ; b <eps> ; c d\".",
        "align-text ark:data/test/text ark:hyp.txt ark,t:alignment.txt");
    hearken::TextAlignmentOptions options;
    options.Register(cli);
    const auto [references, hypotheses, out] =
        cli.Parse("ref-rspecifier", "hyp-rspecifier", "alignment-wspecifier");
    hearken::AlignTranscripts(options, references, hypotheses, out);
  });
}
