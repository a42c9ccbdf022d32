#include "base/tool.h"
#include "search/decode-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Decode each matrix of log-likelihoods into a lattice of likely word sequences.\n"
        "Column k scores the graph's input label k + 1. The lattice's acoustic costs are stored\n"
        "without --acoustic-scale. The best path's words and alignment can be written too.",
        "latgen-faster --acoustic-scale=0.9 --lattice-beam=8 TLG.fst ark:loglikes.ark ark:lat.ark");
    auto options = hearken::DecodeOptions::ForLattices();
    hearken::PathOutputs paths;
    options.Register(cli);
    paths.Register(cli);
    bool phone_determinize = true;
    int block_size = 256;
    constexpr std::string_view kUnused = "Has no effect; accepted for Eesen's or Kaldi's scripts.";
    cli.Add("phone-determinize", &phone_determinize, kUnused);
    cli.Add("memory-pool-links-block-size", &block_size, kUnused);
    cli.Add("memory-pool-tokens-block-size", &block_size, kUnused);
    const auto [graph, scores, lattices, words, alignments] =
        cli.Parse("graph", "loglikes-rspecifier", "lattice-wspecifier", "[words-wspecifier]",
                  "[alignments-wspecifier]");

    paths.words = words;
    paths.alignments = alignments;
    DecodeTable(options, graph, scores, paths, lattices);
  });
}
