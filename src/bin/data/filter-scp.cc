#include "base/tool.h"
#include "datadir/line-list.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the lines of a file whose keys start the lines of a list.",
                 "filter-scp data/valid/utt2spk data/all/text");
    cli.AcceptScriptOptions({{"-f", "--field"}});
    int field = 1;
    bool exclude = false;
    cli.Add("field", &field, "The field of <scp> that holds the key, from 1; also -f.");
    cli.Add("exclude", &exclude, "Print the lines whose keys are not in the list.");
    const auto [ids, in] = cli.Parse("id-list", "[scp]");
    if (ids == "-" && (in.empty() || in == "-")) {
      throw hearken::UsageError("only one of the two files can be standard input");
    }
    hearken::FilterLines(ids, in, field, exclude);
  });
}
