#include "base/tool.h"
#include "scoring/scoring.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print the word or character error rate of hypotheses against references.\n"
        "Both are tables of \"key word word ...\" lines, in any order. Case matters. The details\n"
        "file gets a line for each aligned word: correct, insertion, deletion or substitution.",
        "compute-wer --mode=present ark:data/test/text ark:hyp.txt");
    hearken::ScoringOptions options;
    options.Register(cli);
    bool text = false;
    cli.Add("text", &text, "Has no effect: words and integer ids are both compared as text.");
    const auto [references, hypotheses, details] =
        cli.Parse("ref-rspecifier", "hyp-rspecifier", "[details-file]");

    fmt::print("{}", ScoreTranscripts(options, references, hypotheses, details).Report());
  });
}
