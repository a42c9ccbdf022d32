#include "base/tool.h"
#include "search/decode-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Find the best word sequence for each matrix of log-likelihoods.\n"
        "Column k scores the graph's input label k + 1. Words are written as ids of words.txt,\n"
        "and an alignment has one id of tokens.txt for each frame.",
        "decode-faster --acoustic-scale=0.9 TLG.fst ark:loglikes.ark ark,t:words.int");
    hearken::DecodeOptions options;
    hearken::PathOutputs paths;
    options.Register(cli);
    paths.Register(cli);
    bool binary = true;
    cli.Add("binary", &binary, "Has no effect: the specifiers choose text (ark,t:) or binary.");
    const auto [graph, scores, words, alignments] =
        cli.Parse("graph", "loglikes-rspecifier", "words-wspecifier", "[alignments-wspecifier]");

    paths.words = words;
    paths.alignments = alignments;
    DecodeTable(options, graph, scores, paths, "");
  });
}
