#include "audio/durations.h"
#include "base/tool.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Write the length of each recording, in seconds.",
                 "wav-to-duration scp:wav.scp ark,t:reco2dur");
    bool read_entire_file = false;
    cli.Add("read-entire-file", &read_entire_file,
            "Decode even the samples of an uncompressed WAV file; the result is the same.");
    RawAudioOptions raw;
    raw.Register(cli);
    const auto [in, out] = cli.Parse("wav-rspecifier", "duration-wspecifier");
    WriteDurations(in, out, raw, read_entire_file);
  });
}
