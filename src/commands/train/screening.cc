#include "commands/train/screening.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>

#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "base/strings.h"
#include "commands/train/training-plan.h"
#include "matrix/ctc-labels.h"
#include "text/words.h"

namespace hearken {
namespace {

constexpr double kWindowSeconds = 0.025;
constexpr double kShortestSeconds = 0.1;

// What keeps a network from learning from this utterance; no kind if nothing does.
CorpusProblem WhyUntrainable(const CorpusUtterance& utterance, double seconds, double frame_shift,
                             Dictionary& trial) {
  const auto problem = [&](const char* kind, std::string detail) {
    return CorpusProblem{kind, utterance.where, std::move(detail)};
  };
  if (const std::string_view word = trial.FindUnknownWord(utterance.text); !word.empty()) {
    return trial.has_characters()
               ? problem("reserved word", fmt::format("remove '{}'", word))
               : problem("word not in the lexicon", fmt::format("add '{}'", Printable(word)));
  }
  if (seconds > kLongestUtterance) {
    return problem("audio too long",
                   fmt::format("it lasts {}; cut the corpus with hearken segment, or give --from "
                               "or --init a model that recognises speech",
                               FormatDuration(seconds)));
  }
  const std::vector<int32_t> labels = trial.Label(utterance.text);
  const double frames = (seconds - kWindowSeconds) / frame_shift;
  if (seconds < kShortestSeconds || frames < static_cast<double>(MinimumCtcFrames(labels))) {
    return problem(
        "text too long for its audio",
        fmt::format("{} in {:.2f} s; check that they belong together",
                    Counted(labels.size(), trial.has_characters() ? "character" : "unit"),
                    seconds));
  }
  return {};
}

void Exchange(SpeechCorpus& corpus, std::vector<AudioFacts>& audio, size_t utterance,
              size_t other) {
  if (utterance == other) return;
  std::swap(corpus.utterances[utterance], corpus.utterances[other]);
  std::swap(audio[utterance], audio[other]);
}

}  // namespace

void DropUntrainable(SpeechCorpus& corpus, std::vector<AudioFacts>& audio, double frame_shift,
                     Dictionary& dictionary) {
  Dictionary trial = dictionary;  // So that what is left out adds no units.
  std::vector<CorpusUtterance>& utterances = corpus.utterances;
  size_t kept = 0;
  for (size_t i = 0; i < utterances.size(); ++i) {
    if (CorpusProblem problem = WhyUntrainable(utterances[i], audio[i].seconds, frame_shift, trial);
        !problem.kind.empty()) {
      corpus.problems.push_back(std::move(problem));
      continue;
    }
    dictionary.Label(utterances[i].text);
    std::string().swap(utterances[i].raw_text);
    Exchange(corpus, audio, kept++, i);
  }
  utterances.resize(kept);
  audio.resize(kept);
}

void SortByKey(SpeechCorpus& corpus, std::vector<AudioFacts>& audio) {
  std::vector<size_t> order(audio.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t i) -> const std::string& { return corpus.utterances[i].key; });
  std::vector<CorpusUtterance> utterances;
  std::vector<AudioFacts> facts;
  for (const size_t i : order) {
    if (corpus.utterances[i].key.empty()) continue;
    utterances.push_back(std::move(corpus.utterances[i]));
    facts.push_back(audio[i]);
  }
  corpus.utterances = std::move(utterances);
  audio = std::move(facts);
}

void LogContents(const SpeechCorpus& corpus, std::span<const AudioFacts> audio,
                 const Dictionary& dictionary) {
  const size_t count = corpus.utterances.size();
  double seconds = 0;
  std::map<int, int> rates;
  std::set<std::string_view> speakers;
  std::set<std::string_view> words;
  for (size_t i = 0; i < count; ++i) {
    seconds += audio[i].seconds;
    ++rates[audio[i].sample_rate];
    if (!corpus.utterances[i].speaker.empty()) speakers.insert(corpus.utterances[i].speaker);
    for (const std::string_view word : SplitWords(corpus.utterances[i].text)) words.insert(word);
  }
  std::string at_rates;
  for (const auto& [rate, number] : rates) at_rates += fmt::format(", {} at {} Hz", number, rate);
  LogInfo("using {} utterances, {}{}; {}; {}", count, FormatDuration(seconds), at_rates,
          speakers.size() < 2 ? "one speaker, or no speaker labels"
                              : fmt::format("{} speakers", speakers.size()),
          Counted(words.size(), "different word"));
  std::vector<std::string_view> units;
  for (const int32_t id : IdsInByteOrder(dictionary.units())) {
    units.emplace_back(dictionary.units().Symbol(id));
  }
  constexpr size_t kUnitsShown = 150;
  LogInfo("{}: {}{}", Counted(units.size(), "unit"),
          fmt::join(std::span(units).first(std::min(units.size(), kUnitsShown)), " "),
          units.size() > kUnitsShown ? " ..." : "");
}

std::pair<Subset, Subset> SplitCorpus(SpeechCorpus& corpus, std::vector<AudioFacts>& audio) {
  Subset train;
  Subset valid;
  const HeldOut held = HoldOutValidation(corpus.utterances, audio);
  size_t count = 0;
  for (size_t i = 0; i < audio.size(); ++i) {
    (held.is_held[i] ? valid : train).seconds += audio[i].seconds;
    if (!held.is_held[i]) Exchange(corpus, audio, count++, i);
  }
  const std::span<CorpusUtterance> all = corpus.utterances;
  // The validation set is small, and the exchanges have disordered it.
  for (size_t i = count; i < all.size(); ++i) {
    Exchange(corpus, audio, i,
             std::ranges::min_element(all.subspan(i), {}, &CorpusUtterance::key) - all.begin());
  }
  train.utterances = all.first(count);
  valid.utterances = all.subspan(count);
  LogInfo("holding out {} for validation, {}{}", Counted(valid.utterances.size(), "utterance"),
          FormatDuration(valid.seconds),
          held.speakers > 0 ? ": all those of " + Counted(held.speakers, "speaker") : "");
  return {train, valid};
}

}  // namespace hearken
