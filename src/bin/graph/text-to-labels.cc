#include "base/strings.h"
#include "base/tally.h"
#include "base/tool.h"
#include "lexicon/labeler.h"
#include "table/table.h"
#include "text/transcripts.h"
#include "text/words.h"

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Turn transcripts into CTC labels, with the first pronunciation of each word.\n"
        "An utterance with an unknown word is skipped, unless --oov-word is given.",
        "text-to-labels --space-char='<SPACE>' data/lang data/train/text ark,t:labels.txt");
    LabelerOptions options;
    options.Register(cli);
    const auto [lang, text, labels] = cli.Parse("lang-dir", "text", "labels-wspecifier");

    const Labeler labeler(lang, options);
    TableWriter<std::vector<int32_t>> writer(labels);
    Tally tally;
    size_t replaced = 0;
    for (const auto& [key, words] : OpenTranscripts(text)) {
      const Labeler::Result result = labeler.Label(words);
      if (!result.unknown_words.empty() && options.oov_word.empty()) {
        tally.Skip(key, "the lexicon lacks " + NameSome(result.unknown_words));
        continue;
      }
      replaced += result.unknown_words.size();
      writer.Write(key, result.labels);
      tally.Done();
    }
    tally.Finish(writer);
    if (replaced > 0) LogInfo("unknown words replaced with {}: {}", options.oov_word, replaced);
  });
}
