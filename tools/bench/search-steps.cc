// Times hearken decode's work once its graph is in memory, as Kaldi's decoders are timed.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/stopwatch.h"
#include "base/tool.h"
#include "io/input.h"
#include "recognizer/decoding/posterior-batches.h"
#include "recognizer/decoding/posterior-decoder.h"
#include "recognizer/transcript-formats.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Print each utterance's words, and then the seconds of reading, normalising and searching "
        "the scores.",
        "search-steps --beam=8 graph ark:scores.ark");
    hearken::DecoderSettings settings;
    settings.RegisterSearch(cli);
    const auto [directory, scores] = cli.Parse("graph-dir", "scores-rspecifier");
    const hearken::GraphDirectory stored(directory);
    const std::string& path = stored.graph().name();
    const hearken::GraphDirectory graph(
        stored, hearken::FileImage(path, hearken::Input::FromPath(path).ReadAll()),
        stored.settings());
    settings.TakeWeights(graph, cli, false);
    settings.Check();

    const hearken::Stopwatch watch;
    hearken::ThreadPool pool(1);
    hearken::PosteriorBatches batches({scores}, graph.tokens(), pool);
    hearken::PosteriorDecoder decoder(graph, settings, nullptr);
    for (std::vector<hearken::Posteriors> batch; !(batch = batches.Next()).empty();) {
      for (const hearken::Posteriors& utterance : batch) {
        const auto found = decoder.Search(utterance.scores);
        if (!found) throw hearken::Error("{}: no path fits its frames", utterance.key);
        fmt::print("{}", hearken::FormatTextLines(utterance.key, decoder.Describe(*found)));
      }
    }
    fmt::print("{}\n", watch.Elapsed());
  });
}
