#include "recognizer/transcript-formats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

using Word = Transcript::Word;
using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

int64_t Milliseconds(double seconds) { return std::llround(std::max(seconds, 0.0) * 1000); }

// Also replaces control characters and bytes that are not UTF-8.
std::string Escape(std::string_view text, Replacements replacements) {
  std::string escaped;
  while (!text.empty()) {
    const auto* match = std::ranges::find_if(
        replacements, [&](const auto& pair) { return text.starts_with(pair.first); });
    const int length = Utf8CharacterLength(text);
    if (match != replacements.end()) {
      escaped += match->second;
      text.remove_prefix(match->first.size());
    } else {
      const bool unfit = length == 0 || static_cast<unsigned char>(text[0]) < ' ';
      escaped += unfit ? "\ufffd" : text.substr(0, length);
      text.remove_prefix(std::max(length, 1));
    }
  }
  return escaped;
}

// For each word, whether a sentence ends with it. Only punctuation can show that.
std::vector<bool> MarkSentenceEnds(std::span<const Word> words, const std::string& language) {
  std::vector<bool> marks(words.size());
  std::string text;
  std::vector<size_t> ends;
  for (const Word& word : words) {
    text.append(word.follows_space ? " " : "").append(AsValidUtf8(word.text));
    ends.push_back(text.size());
  }
  for (const size_t end : FindSentenceEnds(text, language)) {
    const auto after = std::ranges::upper_bound(ends, end);
    // Only a space may lie between the word and the break.
    if (after != ends.begin() && Trim(text.substr(after[-1], end - after[-1])).empty())
      marks[after - ends.begin() - 1] = true;
  }
  return marks;
}

std::string CueTimes(const Cue& cue, char point) {
  const auto clock = [&](double seconds) {
    const int64_t ms = Milliseconds(seconds);
    return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
                       point, ms % 1000);
  };
  return clock(cue.start) + " --> " + clock(cue.end);
}

std::string FormatSrt(const std::string& /*key*/, const Transcript& transcript) {
  std::string text;
  int number = 0;
  for (const Cue& cue : MakeCues(transcript)) {
    // SRT has no escapes. An invisible word joiner keeps players from seeing markup.
    text += fmt::format(
        "{}\n{}\n{}\n\n", ++number, CueTimes(cue, ','),
        Escape(cue.text, {{"\n", "\n"}, {"<", "<\u2060"}, {"{", "{\u2060"}, {"-->", "--\u2060>"}}));
  }
  return text;
}

std::string FormatVtt(const std::string& /*key*/, const Transcript& transcript) {
  std::string text = "WEBVTT\n\n";
  for (const Cue& cue : MakeCues(transcript)) {
    text +=
        fmt::format("{}\n{}\n\n", CueTimes(cue, '.'),
                    Escape(cue.text, {{"\n", "\n"}, {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
  }
  return text;
}

// Praat wants intervals that cover the whole time, none of them of zero length.
struct Tier {
  std::string name;
  std::vector<std::pair<int64_t, std::string>> intervals = {};  // Each one's end, in milliseconds.

  int64_t end() const { return intervals.empty() ? 0 : intervals.back().first; }
  void PadTo(int64_t time) {
    if (time > end()) intervals.emplace_back(time, "");
  }
  void Add(const Word& word) {
    PadTo(Milliseconds(word.start));
    intervals.emplace_back(std::max(Milliseconds(word.end), end() + 1), word.text);
  }
};

// Speakers may overlap, so each has a tier, named as the Montreal Forced Aligner names them.
void AddTiers(std::span<const Word> words, const std::string& kind, std::vector<Tier>& tiers) {
  std::map<std::string, size_t> of_speaker;
  if (words.empty()) tiers.push_back({kind});
  for (const Word& word : words) {
    const auto [place, is_new] = of_speaker.emplace(word.speaker, tiers.size());
    if (is_new) tiers.push_back({word.speaker.empty() ? kind : word.speaker + " - " + kind});
    tiers[place->second].Add(word);
  }
}

std::string FormatTextGrid(const std::string& /*key*/, const Transcript& transcript) {
  std::vector<Tier> tiers;
  AddTiers(transcript.words, "words", tiers);
  if (!transcript.units.empty()) AddTiers(transcript.units, "units", tiers);
  int64_t end = std::max(int64_t{1}, Milliseconds(transcript.duration));
  for (const Tier& tier : tiers) end = std::max(end, tier.end());
  const auto range = [](int indent, int64_t from, int64_t to) {
    return fmt::format("{0:{1}}xmin = {2:.3f}\n{0:{1}}xmax = {3:.3f}\n", "", indent, from / 1e3,
                       to / 1e3);
  };
  std::string text = fmt::format(
      "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n{}tiers? <exists>\nsize = {}\n"
      "item []:\n",
      range(0, 0, end), tiers.size());
  for (int tier_number = 0; Tier & tier : tiers) {
    tier.PadTo(end);
    text += fmt::format(
        "    item [{}]:\n        class = \"IntervalTier\"\n        name = \"{}\"\n{}"
        "        intervals: size = {}\n",
        ++tier_number, Escape(tier.name, {{"\"", "\"\""}}), range(8, 0, end),
        tier.intervals.size());
    int64_t from = 0;
    for (int number = 0; const auto& [to, label] : tier.intervals) {
      text += fmt::format("        intervals [{}]:\n{}            text = \"{}\"\n", ++number,
                          range(12, std::exchange(from, to), to), Escape(label, {{"\"", "\"\""}}));
    }
  }
  return text;
}

constexpr std::array<TranscriptFormat, 6> kFormats{
    {{FormatId::kText, ".txt", true, FormatTextLines},
     {FormatId::kCtm, ".ctm", true, FormatCtm},
     {FormatId::kSrt, ".srt", false, FormatSrt},
     {FormatId::kVtt, ".vtt", false, FormatVtt},
     {FormatId::kTextGrid, ".TextGrid", false, FormatTextGrid},
     {FormatId::kJson, ".json", true, FormatJsonLine}}};

}  // namespace

std::vector<Cue> MakeCues(const Transcript& transcript) {
  constexpr int kLineCharacters = 42;
  constexpr double kLongestCue = 7;
  constexpr double kPause = 0.7;
  constexpr double kLinger = 0.5;  // A cue stays this long after its last word, if there is room.
  std::vector<Cue> cues;
  int lines = 0;
  int64_t width = 0;
  const std::vector<Word>& words =
      transcript.subtitle_words.empty() ? transcript.words : transcript.subtitle_words;
  const std::vector<bool> ends_sentence = MarkSentenceEnds(words, transcript.language);
  for (size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    const std::string space = word.follows_space ? " " : "";
    const int64_t characters = CountColumns(word.text);
    const bool wraps = width + std::ssize(space) + characters > kLineCharacters;
    if (cues.empty() || ends_sentence[i - 1] || word.speaker != words[i - 1].speaker ||
        word.start - cues.back().end >= kPause || word.end - cues.back().start > kLongestCue ||
        (wraps && lines == 2)) {
      cues.push_back({{&word, 1}, word.text, word.start, word.end});
      lines = 1;
      width = characters;
      continue;
    }
    cues.back().text += (wraps ? "\n" : space) + word.text;
    cues.back().words = {cues.back().words.data(), &word + 1};
    cues.back().end = word.end;
    lines += wraps ? 1 : 0;
    width = characters + (wraps ? 0 : width + std::ssize(space));
  }
  for (size_t i = 0; i < cues.size(); ++i) {
    const double limit = i + 1 < cues.size() ? cues[i + 1].start : transcript.duration;
    cues[i].end = std::max(cues[i].end, std::min(cues[i].end + kLinger, limit));
  }
  return cues;
}

const TranscriptFormat& TranscriptFormat::Of(FormatId id) {
  return *std::ranges::find(kFormats, id, &TranscriptFormat::id);
}

}  // namespace hearken
