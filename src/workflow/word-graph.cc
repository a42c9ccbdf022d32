#include "workflow/word-graph.h"

#include <algorithm>

#include "base/log.h"
#include "io/files.h"
#include "recognizer/graph-build.h"
#include "text/arpa.h"
#include "text/kneser-ney.h"
#include "text/ngram-mixture.h"

namespace hearken {
namespace {

void WriteSentences(std::span<const CorpusUtterance> utterances, Output output) {
  for (const CorpusUtterance& utterance : utterances) output.Write(utterance.text + '\n');
  output.Close();
}

}  // namespace

WordGraphMaker::WordGraphMaker(const Dictionary& dictionary, const std::string& extra_text,
                               const TextRules& rules, std::string work)
    : dictionary_(dictionary), work_(std::move(work)) {
  MakeDirectories(work_ + "/lm");
  if (extra_text.empty()) return;
  const std::string path = work_ + "/lm/extra.txt";
  Output output = Output::ToPath(path);
  for (LineReader lines(Input::FromPath(extra_text)); lines.Next();) {
    if (lines.line() == "\\data\\") {
      throw Error("{} is an ARPA model, not text; hearken graph --lm takes it after training",
                  extra_text);
    }
    const std::string sentence = rules.Apply(lines.line());
    if (!sentence.empty()) output.Write(sentence + '\n');
  }
  if (output.offset() == 0)
    throw Error("{} has no words; write a sentence on each line", extra_text);
  output.Close();
  extra_ = Estimate(path);
}

NgramModel WordGraphMaker::Estimate(const std::string& path) const {
  LineReader text(Input::FromPath(path));
  return EstimateKneserNey(text, dictionary_.ListWords(), {});
}

void WordGraphMaker::Build(const std::string& name, std::span<const CorpusUtterance> utterances,
                           std::span<const CorpusUtterance> valid,
                           const std::string& graph_directory) {
  const std::string stem = fmt::format("{}/lm/{}", work_, name);
  WriteSentences(utterances, Output::ToPath(stem + ".txt"));
  NgramModel model = Estimate(stem + ".txt");
  if (extra_) {
    if (!own_weight_) {
      std::string sentences;
      WriteSentences(valid, Output::ToBytes(sentences));
      LineReader text(Input::FromBytes(sentences, "the validation text"));
      // Neither side may vanish on the word of a small validation set.
      own_weight_ = std::clamp(FitInterpolationWeight(model, *extra_, text), 0.05, 0.95);
      LogInfo("the extra text has {:.0f}% of the language model's weight",
              100 * (1 - *own_weight_));
    }
    model = InterpolateNgrams(model, *extra_, *own_weight_);
  }
  WriteArpaFile(model, stem + ".arpa");
  GraphBuildOptions options;
  options.tokens = work_ + "/dict/units.txt";
  options.lm = stem + ".arpa";
  if (!dictionary_.has_characters()) options.lexicon = work_ + "/dict/lexicon.txt";
  BuildGraphDirectory(options, graph_directory);
}

}  // namespace hearken
