#include "base/tool.h"
#include "datadir/line-list.h"

namespace hearken {
namespace {

void Run(CommandLine& cli) {
  cli.Describe(
      "Cut a file into runs of about equal numbers of lines, one for each output.\n"
      "In the form 'split-scp -j <n> <i> <scp> [<out>]' it writes only part i of n, from 0.",
      "split-scp --utt2spk=data/utt2spk data/wav.scp wav.1.scp wav.2.scp");
  cli.AcceptScriptOptions({{"-j", "--num-jobs"}});
  std::string utt2spk;
  int num_jobs = 0;
  cli.Add("utt2spk", &utt2spk,
          "An utt2spk file. Each speaker then stays in one part, unless there are fewer speakers "
          "than parts.");
  cli.Add("num-jobs", &num_jobs, "Split into this many parts, and write only part i; also -j.");
  const std::array<std::string_view, 2> names{"scp", "out..."};
  const std::vector<std::string> arguments = cli.ParseList(names);

  if (cli.WasSet("num-jobs")) {
    const int part = ParseCount(arguments[0], "the part's number", 0);
    if (part >= num_jobs || arguments.size() > 3) {
      throw UsageError("expected -j <n> <i> <scp> [<out>], with i from 0 to n - 1");
    }
    const LineList list = LineList::Read(arguments[1]);
    return list.Write(list.Split(num_jobs, utt2spk)[part],
                      arguments.size() == 3 ? arguments[2] : "-");
  }
  const LineList list = LineList::Read(arguments[0]);
  const std::vector<Indices> parts = list.Split(static_cast<int>(arguments.size()) - 1, utt2spk);
  for (size_t i = 0; i < parts.size(); ++i) list.Write(parts[i], arguments[i + 1]);
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) { return hearken::RunTool(argc, argv, hearken::Run); }
