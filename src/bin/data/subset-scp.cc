#include "base/counted.h"
#include "base/tool.h"
#include "datadir/line-list.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Print n lines of a file, spread evenly over it.", "subset-scp 100 data/wav.scp");
    cli.AcceptScriptOptions();
    bool first = false;
    bool last = false;
    bool quiet = false;
    cli.Add("first", &first, "Print the first n lines.");
    cli.Add("last", &last, "Print the last n lines.");
    cli.Add("quiet", &quiet, "If there are fewer than n lines, print them all rather than fail.");
    const auto [count_text, in] = cli.Parse("n", "scp");
    size_t count = ParseCount(count_text, "the number of lines");
    if (first && last) throw UsageError("give --first or --last, not both");

    const LineList list = LineList::Read(in);
    const size_t size = list.lines.size();
    if (count > size) {
      if (!quiet)
        throw Error("{} has only {}; with --quiet that is no error", list.name,
                    Counted(size, "line"));
      count = size;
    }
    list.Write(
        first || last ? IndexRange(first ? 0 : size - count, count) : SpreadIndices(size, count),
        "-");
  });
}
