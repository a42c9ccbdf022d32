#include "base/counted.h"
#include "base/tool.h"
#include "lattice/bayes-risk.h"
#include "lattice/ctm-writer.h"
#include "lattice/lattice-table.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write each lattice's words with their times and confidences, as a CTM.\n"
        "Each line is \"key channel start duration word-id confidence\"; the channel is the text\n"
        "between the key's first two dashes, or 1. The words start as the best path's, or as\n"
        "those of a table of word ids, if one is given.",
        "lattice-to-ctm-conf --acoustic-scale=0.9 ark:lat.ark words.ctm");
    hearken::ScaleOptions scales;
    hearken::CtmOptions options;
    bool minimize = true;
    scales.Register(cli);
    options.Register(cli);
    cli.Add("confidence-digits", &options.confidence_digits, "Decimals of the confidences.");
    cli.Add("decode-mbr", &minimize,
            "Minimum Bayes risk decoding: write the words with the fewest expected errors; false "
            "keeps the best path's.");
    const std::vector<std::string> arguments = cli.ParseList(
        std::array<std::string_view, 3>{"lattice-rspecifier", "[1best-rspecifier]", "ctm-file"});

    options.Complete(cli, arguments[0]);
    const hearken::LatticeScale scale = scales.Resolve();
    std::optional<hearken::RandomAccessTableReader<std::vector<int32_t>>> given;
    if (arguments.size() == 3 && !arguments[1].empty()) given.emplace(arguments[1]);
    hearken::CtmWriter writer(arguments.back(), options);
    hearken::Tally tally("lattice");
    double errors = 0;
    size_t word_count = 0;
    ForEachLattice(arguments[0], tally, [&](const std::string& key, hearken::Lattice& lattice) {
      ScaleLattice(scale, lattice);
      const hearken::Path best = BestPath(lattice).value_or(hearken::Path());
      const std::vector<int32_t>* words = given ? given->Find(key) : &best.words;
      if (words == nullptr) return tally.Skip(key, arguments[1] + " lacks it");
      const hearken::RiskResult result = AssessRisk(lattice, *words, minimize);
      writer.Write(key, hearken::ChannelInKey(key), result.hypothesis);
      errors += result.expected_errors;
      word_count += result.hypothesis.words.size();
      tally.Done();
    });
    if (given) given->Close();
    tally.Finish(writer);
    hearken::LogInfo("{:.2f} errors are expected in {}", errors,
                     hearken::Counted(word_count, "word"));
  });
}
