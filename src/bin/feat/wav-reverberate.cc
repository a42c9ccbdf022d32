#include "augment/reverberate-file.h"
#include "base/tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Add a room's reverberation and noises to one recording, and write 16-bit WAV.\n"
        "With - as the output, it can end a command in wav.scp.",
        "wav-reverberate --impulse-response=room.wav --additive-signals=fan.wav --snrs=15 "
        "--start-times=0 in.wav out.wav");
    hearken::ReverberateOptions options;
    options.Register(cli);
    const auto [in, out] = cli.Parse("wav-in", "wav-out");
    hearken::ReverberateFile(options, in, out);
  });
}
