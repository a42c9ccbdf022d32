#include "base/tool.h"
#include "lexicon/id-counts.h"
#include "table/codec.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Count how often each id occurs in a table of labels or alignments.\n"
        "The counts are a vector, as net-output-extract --class-frame-counts takes it. An id that\n"
        "never occurs counts once. --verbose=1 logs each count and its share.",
        "analyze-counts --counts-dim=46 ark:labels_with_blanks.txt label.counts");
    hearken::IdCountOptions options;
    options.Register(cli);
    bool binary = false;
    cli.Add("binary", &binary, "Write the vector in binary form.");
    const auto [in, out] = cli.Parse("ints-rspecifier", "counts-file");

    hearken::WriteObject(out, binary, CountIds(options, in));
  });
}
