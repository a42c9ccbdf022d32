#include "lattice/convert-ctm.h"

#include "base/tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Make a CTM's names, channels and times those of the recordings, as sclite wants them.\n"
        "It reads a CTM of utterances, by default from standard input, and prints the result.",
        "convert-ctm data/test/segments data/test/reco2file_and_channel utterances.ctm");
    cli.AcceptScriptOptions();
    bool skip_unknown = false;
    cli.Add("skip-unknown", &skip_unknown,
            "Skip the utterances that are not in <segments>, rather than fail.");
    const auto [segments, recordings, ctm] =
        cli.Parse("segments", "reco2file-and-channel", "[ctm]");

    hearken::ConvertCtm({segments, recordings, ctm, "-", skip_unknown});
  });
}
