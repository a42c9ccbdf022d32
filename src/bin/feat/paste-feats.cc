#include "base/tool.h"
#include "feat/transform/paste.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Join features side by side, frame by frame.\n"
        "The arguments are all tables, or all plain files of one matrix each.",
        "paste-feats --length-tolerance=2 scp:fbank.scp scp:pitch.scp ark:-");
    PasteOptions options;
    options.Register(cli);
    constexpr std::string_view kNames[] = {"feats-rspecifier", "feats-rspecifier...",
                                           "feats-wspecifier"};
    const std::vector<std::string> arguments = cli.ParseList(kNames);
    PasteFeatures(options, std::span(arguments).first(arguments.size() - 1), arguments.back());
  });
}
