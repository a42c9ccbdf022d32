#include "audio/audio-copy.h"
#include "base/tool.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Copy a table of audio, or one recording, as 16-bit WAV.\n"
        "One recording is a file, a command that ends in |, or an archive's entry: wav.ark:1234.",
        "wav-copy scp:wav.scp ark,scp:wav.ark,archived.scp");
    const auto [in, out] = cli.Parse("wav-rspecifier-or-file", "wav-wspecifier-or-file");
    hearken::CopyAudio(in, out);
  });
}
