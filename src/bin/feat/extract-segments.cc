#include "audio/segments.h"
#include "base/tool.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Cut recordings into utterances, and write those as 16-bit WAV.\n"
        "Each line of the segments file is 'utterance recording start end [channel]', in "
        "seconds;\nan end of -1 is the end of the recording.",
        "extract-segments scp:wav.scp segments ark:- | compute-fbank-feats ark:- ark:fbank.ark");
    SegmentOptions options;
    options.Register(cli);
    const auto [in, segments, out] = cli.Parse("wav-rspecifier", "segments-file", "wav-wspecifier");
    ExtractSegments(options, in, segments, out);
  });
}
