#include "commands/segment/segmenter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>

#include "align/ranking.h"
#include "base/counted.h"
#include "base/duration.h"
#include "base/strings.h"
#include "text/romanizer.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

// For each word of the normalised text, whether a line or a sentence of the typed one ends there.
std::vector<bool> MarkSentenceEnds(const CorpusUtterance& recording, const TextRules& rules,
                                   size_t words) {
  std::vector<bool> ends;
  const std::string_view text = recording.raw_text;
  size_t start = 0;
  for (const size_t end : FindSentenceEnds(text, rules.language)) {
    const std::string sentence = rules.Apply(text.substr(start, end - start));
    ends.resize(ends.size() + SplitWords(sentence).size());
    if (!ends.empty()) ends.back() = true;
    start = end;
  }
  // A note in brackets may span several sentences, and then they are normalised in another way.
  if (ends.size() != words) ends.assign(words, false);
  return ends;
}

std::vector<Piece> Cut(const CorpusUtterance& recording, double duration, LongAligner& aligner,
                       const Pronouncer& pronouncer, const TextRules& rules, double frame_shift) {
  const std::vector<std::string_view> words = SplitWords(recording.text);
  std::optional<Romanizer> romanize;
  const auto pronounce = [&](int32_t number) {
    TextWord word{std::string(words[number]), pronouncer.Pronounce(words[number])};
    if (word.spellings.empty() && pronouncer.units_spell()) {
      const std::string latin = (romanize ? *romanize : romanize.emplace())(word.text);
      if (!latin.empty()) word.spellings = pronouncer.Pronounce(latin);
    }
    word.spellings.resize(std::min(word.spellings.size(), kMostSpellings));
    return word;
  };
  const LongAlignment alignment = aligner.Align(static_cast<int32_t>(duration / frame_shift),
                                                static_cast<int32_t>(words.size()), pronounce);
  return CutIntoPieces(alignment, MarkSentenceEnds(recording, rules, words.size()), frame_shift,
                       duration);
}

// The voice of each piece's middle word; empty where the cues name none.
std::vector<std::string> FindVoices(const CorpusUtterance& recording, const TextRules& rules,
                                    std::span<const Piece> pieces) {
  std::vector<std::string_view> of_words;
  const std::vector<std::string_view> lines = Split(recording.raw_text, '\n');
  for (size_t i = 0; i < recording.line_speakers.size(); ++i) {
    const std::string line = rules.Apply(lines.at(i));
    of_words.insert(of_words.end(), SplitWords(line).size(), recording.line_speakers[i]);
  }
  std::vector<std::string> voices(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    const size_t middle = (pieces[i].first_word + pieces[i].end_word) / 2;
    if (middle < of_words.size()) voices[i] = of_words[middle];
  }
  return voices;
}

const char* Describe(SkipReason skip_reason) {
  constexpr std::array kReasons{"", "speech that the text lacks", "words that were not said",
                                "words that do not fit the speech",
                                "a few words beside such a stretch"};
  return kReasons.at(static_cast<size_t>(skip_reason));
}

double ToHundredths(double seconds) { return std::round(100 * seconds) / 100; }

}  // namespace

int64_t CountKeptWords(std::span<const Piece> pieces) {
  int64_t kept = 0;
  for (const Piece& piece : pieces)
    kept += piece.skip_reason == SkipReason::kNone ? piece.end_word - piece.first_word : 0;
  return kept;
}

void SegmentRecordings(const ModelDirectory& model, const Pronouncer& pronouncer,
                       const BatchRecognizer::Settings& settings, const TextRules& rules,
                       std::span<const CorpusUtterance> recordings,
                       const std::function<void(size_t index, Segmentation result)>& deliver) {
  const double shift = model.acoustic().frame_shift();
  std::vector<std::unique_ptr<LongAligner>> aligners(recordings.size());
  std::vector<std::vector<Piece>> pieces(recordings.size());
  const auto aligner_of = [&](size_t i) -> LongAligner& {
    if (!aligners[i])
      aligners[i] =
          std::make_unique<LongAligner>(model.tokens().size(), model.tokens().separator(), shift);
    return *aligners[i];
  };
  BatchRecognizer::Handlers handlers;
  handlers.take_scores = [&](size_t i, const ScoreChunk& chunk) {
    aligner_of(i).Add(static_cast<int32_t>(chunk.first_frame), chunk.scores);
  };
  handlers.finish = [&](size_t i, const Recognition& audio, int) {
    pieces[i] =
        Cut(recordings[i], audio.transcript.duration, aligner_of(i), pronouncer, rules, shift);
    aligners[i].reset();
  };
  handlers.deliver = [&](size_t i, const Recognition& audio) {
    aligners[i].reset();
    deliver(i, {std::move(pieces[i]), audio.failure});
  };
  BatchRecognizer(model.acoustic(), model.backend(), settings, recordings.size())
      .Run(recordings, handlers);
}

SegmentedCorpus::SegmentedCorpus(TextRules rules, std::span<const CorpusUtterance> others)
    : rules_(std::move(rules)) {
  for (const CorpusUtterance& other : others) keys_.insert(other.key);
}

void SegmentedCorpus::Add(const CorpusUtterance& recording, std::span<const Piece> pieces) {
  const std::vector<std::string_view> words = SplitWords(recording.text);
  const std::string& name = recording.recording.empty() ? recording.key : recording.recording;
  std::vector<std::string> voices = FindVoices(recording, rules_, pieces);
  int number = 0;
  for (size_t i = 0; const Piece& piece : pieces) {
    std::string& speaker = voices[i++];
    if (speaker.empty()) speaker = recording.speaker.empty() ? name : recording.speaker;
    const double start = ToHundredths(recording.span.start + piece.start);
    const double end = ToHundredths(recording.span.start + piece.end);
    std::string text = fmt::format(
        "{}",
        fmt::join(std::span(words).subspan(piece.first_word, piece.end_word - piece.first_word),
                  " "));
    (piece.skip_reason == SkipReason::kNone ? kept_seconds : doubtful_seconds) += end - start;
    if (piece.skip_reason != SkipReason::kNone) {
      doubtful.push_back(
          {name, start, end, Describe(piece.skip_reason), std::move(text), recording.where});
      continue;
    }
    std::string key;
    do {
      key = fmt::format("{}-{:05}", recording.key, ++number);
    } while (!keys_.insert(key).second);
    utterances.push_back({.key = std::move(key),
                          .speaker = std::move(speaker),
                          .audio = recording.audio,
                          .from_wav_scp = recording.from_wav_scp,
                          .span = {start, end, recording.span.channel},
                          .raw_text = {},
                          .text = std::move(text),
                          .where = fmt::format("{}, at {:.2f} s", recording.where, start),
                          .recording = name});
  }
}

std::string SegmentedCorpus::Summary() const {
  std::string text =
      fmt::format("{}, {}", Counted(utterances.size(), "utterance"), FormatDuration(kept_seconds));
  if (doubtful.empty()) return text;
  return fmt::format("{}, leaving out {}, {}", text,
                     Counted(doubtful.size(), "doubtful stretch", "doubtful stretches"),
                     FormatDuration(doubtful_seconds));
}

std::string SegmentedCorpus::FormatDoubtful() const {
  std::string table =
      fmt::format("{}recording\tstart\tend\treason\ttext\ttranscript\n", kSpreadsheetMark);
  for (const DoubtfulStretch& row : doubtful) {
    table += fmt::format("{}\t{:.2f}\t{:.2f}\t{}\t{}\t{}\n", FormatCell(row.recording), row.start,
                         row.end, row.reason, FormatCell(row.text), FormatCell(row.transcript));
  }
  return table;
}

}  // namespace hearken
