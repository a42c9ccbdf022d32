#include "base/tool.h"
#include "lattice/ctm-writer.h"
#include "lattice/lattice-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write the words of one-path lattices with their times, as a CTM.\n"
        "Each line is \"key 1 start duration word-id\", in seconds from the utterance's start.\n"
        "A word lasts from its first unit's frame to its last's.",
        "lattice-1best --acoustic-scale=0.9 ark:lat.ark ark:- | nbest-to-ctm ark:- words.ctm");
    hearken::CtmOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("lattice-rspecifier", "ctm-file");

    options.Complete(cli, in);
    hearken::CtmWriter writer(out, options);
    hearken::Tally tally("lattice");
    ForEachLattice(in, tally, [&](const std::string& key, const hearken::Lattice& lattice) {
      const std::optional<hearken::TimedWords> words = TimePath(lattice);
      if (!words) return tally.Skip(key, "it is not a single path; choose one with lattice-1best");
      writer.Write(key, "1", *words);
      tally.Done();
    });
    tally.Finish(writer);
  });
}
