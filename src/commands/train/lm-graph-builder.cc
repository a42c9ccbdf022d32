#include "commands/train/lm-graph-builder.h"

#include <algorithm>
#include <set>

#include "base/input-record.h"
#include "base/log.h"
#include "base/strings.h"
#include "graph/compact/compact-ngrams.h"
#include "io/files.h"
#include "lm/arpa.h"
#include "lm/kneser-ney.h"
#include "lm/ngram-mixture.h"
#include "recognizer/graphs/graph-build.h"
#include "text/words.h"

namespace hearken {
namespace {

std::string Sentences(std::span<const CorpusUtterance> utterances) {
  std::string text;
  for (const CorpusUtterance& utterance : utterances) text += utterance.text + '\n';
  return text;
}

std::string ReadExtraText(const std::string& path, const TextRules& rules) {
  std::string text;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    if (lines.line() == "\\data\\") {
      throw Error("{} is an ARPA model, not text; hearken graph --lm takes it after training",
                  path);
    }
    const std::string sentence = rules.Apply(lines.line());
    if (!sentence.empty()) text += sentence + '\n';
  }
  if (text.empty()) throw Error("{} has no words; write a sentence on each line", path);
  return text;
}

}  // namespace

LmGraphBuilder::LmGraphBuilder(Dictionary& dictionary, const std::optional<std::string>& extra_text,
                               const TextRules& rules, const GraphDirectory* base, std::string work)
    : dictionary_(dictionary), language_(rules.language), work_(std::move(work)) {
  MakeDirectories(work_ + "/lm");
  if (const std::string kept = work_ + "/lm/extra.txt"; !extra_text && FileExists(kept)) {
    LogInfo("keeping the --lm-text of the last run; --lm-text='' leaves it out");
    AllowRewrite(kept);
    extra_text_ = ReadExtraText(kept, rules);
  } else if (extra_text && !extra_text->empty()) {
    extra_text_ = ReadExtraText(*extra_text, rules);
  }
  if (!extra_text_.empty())
    additions_.push_back({"the extra text", Estimate(extra_text_, "--lm-text"), 0});
  if (base == nullptr || base->settings().lexicon_free) return;
  std::set<std::string> lost;
  NgramModel old = ExtractNgrams(base->graph(), [&](std::string_view word) {
    std::string form = rules.Apply(word);
    if (SplitWords(form).size() > 1) form = rules.WithCase(word);
    if (!form.empty() && dictionary.Adopt(form)) return form;
    if (!IsMarker(word)) lost.emplace(word);
    return std::string();
  });
  if (!lost.empty()) {
    LogWarning(
        "these words of --init's language model cannot be spelled with the units, so they are left "
        "out: {}",
        NameSome({lost.begin(), lost.end()}));
  }
  // A few utterances must not outweigh the whole of the base model's n-grams.
  constexpr double kPriorWords = 200;
  if (old.words().size() > 2)
    additions_.push_back({"the model of --init", std::move(old), kPriorWords});
}

void LmGraphBuilder::KeepExtraText() const {
  const std::string path = work_ + "/lm/extra.txt";
  extra_text_.empty() ? RemoveFile(path) : WriteFile(path, extra_text_);
}

NgramModel LmGraphBuilder::Estimate(const std::string& sentences, const std::string& name) const {
  LineReader text(Input::FromBytes(sentences, name));
  return EstimateKneserNey(text, dictionary_.ListWords(), {});
}

void LmGraphBuilder::Build(const std::string& name, std::span<const CorpusUtterance> utterances,
                           std::span<const CorpusUtterance> valid,
                           const std::string& graph_directory) {
  const std::string stem = fmt::format("{}/lm/{}", work_, name);
  const std::string sentences = Sentences(utterances);
  WriteFile(stem + ".txt", sentences);
  NgramModel model = Estimate(sentences, stem + ".txt");
  for (Addition& addition : additions_) {
    if (!addition.own_weight) {
      const std::string held_out = Sentences(valid);
      const auto words = static_cast<double>(SplitWords(held_out).size());
      LineReader text(Input::FromBytes(held_out, "the validation text"));
      const double fitted = FitInterpolationWeight(model, addition.model, text);
      // Neither side may vanish on the evidence of a small validation set.
      addition.own_weight = std::clamp(
          (words * fitted + addition.prior_words / 2) / (words + addition.prior_words), 0.05, 0.95);
      LogInfo("{} has {:.0f}% of the language model's weight", addition.name,
              100 * (1 - *addition.own_weight));
    }
    model = InterpolateNgrams(model, addition.model, *addition.own_weight);
  }
  WriteArpaFile(model, stem + ".arpa");
  GraphBuildOptions options;
  options.tokens = work_ + "/dict/units.txt";
  options.language = language_;
  options.lm = stem + ".arpa";
  if (!dictionary_.has_characters()) options.lexicon = work_ + "/dict/lexicon.txt";
  BuildGraphDirectory(options, graph_directory);
}

}  // namespace hearken
