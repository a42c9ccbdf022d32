#include "align/utterance-aligner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "align/boundaries.h"
#include "align/search-band.h"
#include "align/suspect-spans.h"
#include "base/strings.h"
#include "text/number-speller.h"

namespace hearken {
namespace {

// A typed word lasts from the first of its words that was found to the last.
std::vector<Transcript::Word> RestoreTyping(std::span<const TypedWord> typed_words,
                                            const Alignment& alignment,
                                            std::span<const Transcript::Word> found) {
  std::vector<Transcript::Word> restored;
  auto spikes = alignment.words.begin();
  for (const TypedWord& typed : typed_words) {
    const auto first = std::exchange(spikes, spikes + std::ssize(typed.words));
    const auto own =
        found.first(std::count_if(first, spikes, [](const auto& word) { return !word.empty(); }));
    found = found.subspan(own.size());
    if (own.empty()) continue;
    restored.push_back(
        {typed.typed, own.front().start, own.back().end,
         std::ranges::min_element(own, {}, &Transcript::Word::confidence)->confidence,
         typed.follows_space});
  }
  return restored;
}

}  // namespace

UtteranceAligner::UtteranceAligner(const ModelDirectory& model, TextRules rules,
                                   const std::string& lexicon, bool as_typed)
    : model_(model),
      rules_(std::move(rules)),
      pronouncer_(model.graph(), lexicon, rules_.language),
      as_typed_(as_typed) {}

TextRules UtteranceAligner::RulesOf(const ModelDirectory& model) {
  TextRules rules = model.graph().FindRules();
  // Words are found in either case, so a model that was given no rule leaves the text its own.
  if (!TextRules::Read(ModelOfGraph(model.graph().directory())))
    rules.letter_case = CaseRule::kAuto;
  return rules;
}

void UtteranceAligner::AddScores(const ScoreChunk& chunk, FrameCosts& costs) {
  costs.Resize(static_cast<int32_t>(chunk.first_frame));
  costs.Append(chunk.scores);
}

AlignedUtterance UtteranceAligner::Align(const CorpusUtterance& utterance, double duration,
                                         FrameCosts costs) const {
  AlignedUtterance aligned;
  std::vector<TextWord> words;
  for (const std::string_view word : SplitWords(utterance.text)) {
    std::vector<Spelling> spellings = pronouncer_.Pronounce(word);
    spellings.resize(std::min(spellings.size(), kMostSpellings));
    if (spellings.empty()) aligned.wildcards.emplace_back(word);
    words.push_back({std::string(word), std::move(spellings)});
  }

  costs.Resize(static_cast<int32_t>(std::llround(duration * model_.acoustic().sample_rate()) /
                                    model_.acoustic().frame_step()));
  const TokenList& tokens = model_.tokens();
  const Alignment alignment = AlignWords(words, tokens.separator(), costs,
                                         FindSearchBand(words, tokens.separator(), costs));
  const double shift = model_.acoustic().frame_shift();
  Transcript& transcript = aligned.transcript =
      DrawBoundaries(words, alignment, costs, tokens, shift);
  transcript.duration = duration;
  transcript.language = rules_.language;
  aligned.words = words.size();
  aligned.unsaid_words = words.size() - transcript.words.size();
  if (as_typed_) {
    transcript.words = RestoreTyping(rules_.Split(utterance.raw_text), alignment, transcript.words);
  } else {
    transcript.JoinUnspacedWords();
    KeepNumbersAsTyped(utterance, alignment, aligned);
  }
  const double offset = utterance.is_timed ? utterance.span.start : 0;
  for (SuspectSpan& suspect : FindSuspectSpans(words, alignment, costs, tokens, kSuspectScore)) {
    aligned.suspects.push_back(
        {suspect.score, utterance.is_timed ? utterance.recording : utterance.key,
         offset + suspect.begin * shift, offset + suspect.end * shift, suspect.first_word + 1,
         std::move(suspect.text), std::move(suspect.heard), utterance.where});
  }
  return aligned;
}

// Subtitles show "1995", not the words that were aligned for it.
void UtteranceAligner::KeepNumbersAsTyped(const CorpusUtterance& utterance,
                                          const Alignment& alignment,
                                          AlignedUtterance& aligned) const {
  if (rules_.language.empty()) return;
  std::vector<TypedWord> typed_words;
  for (TypedWord& typed : rules_.Split(utterance.raw_text)) {
    if (std::ranges::any_of(DecodeUtf8(typed.typed), IsDecimalDigit)) {
      typed_words.push_back(std::move(typed));
      continue;
    }
    for (const std::string& word : typed.words) typed_words.push_back({word, true, {word}});
  }
  Transcript shown;
  shown.words = RestoreTyping(typed_words, alignment, aligned.transcript.words);
  shown.JoinUnspacedWords();
  aligned.transcript.subtitle_words = std::move(shown.words);
}

}  // namespace hearken
