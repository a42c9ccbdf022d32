#include "corpus/table-columns.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"

namespace hearken {
namespace {

constexpr size_t kNone = Columns::kNone;
constexpr std::string_view kStarts = "start begin onset tmin xmin";
constexpr std::string_view kEnds = "end stop finish tmax xmax";

bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }

std::string LettersOf(std::string_view name) {
  std::string letters = AsciiLower(name);
  std::erase_if(letters, std::not_fn(IsLower));
  return letters;
}

// "segStart_frame" has seg, start and frame.
std::vector<std::string> WordsOf(std::string_view name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && IsUpper(name[i]) && IsLower(name[i - 1])) spaced += ' ';
    spaced += IsLower(name[i]) || IsUpper(name[i]) ? name[i] : ' ';
  }
  spaced = AsciiLower(spaced);
  const std::vector<std::string_view> words = SplitWords(spaced);
  return {words.begin(), words.end()};
}

bool IsAmong(std::string_view word, std::string_view choices) {
  const std::vector<std::string_view> list = SplitWords(choices);
  return std::ranges::count(list, word) > 0;
}

// The first of the choices wins.
size_t Find(std::span<const std::string> names, std::string_view choices) {
  for (const std::string_view choice : SplitWords(choices)) {
    const auto found = std::ranges::find(names, choice);
    if (found != names.end()) return found - names.begin();
  }
  return kNone;
}

// One of the choices, perhaps with "segment" before it, and "time" and a unit after it.
Columns::Time FindTime(std::span<const std::string> names, std::string_view choices) {
  const auto drop = [](std::string_view& name, std::initializer_list<std::string_view> prefixes) {
    for (const std::string_view prefix : prefixes) {
      if (name.starts_with(prefix)) return name.remove_prefix(prefix.size());
    }
  };
  for (const std::string_view choice : SplitWords(choices)) {
    for (size_t column = 0; column < names.size(); ++column) {
      std::string_view name = names[column];
      drop(name, {"segment", "seg", "utterance", "utt", "audio", "clip", "time"});
      if (!name.starts_with(choice)) continue;
      name.remove_prefix(choice.size());
      drop(name, {"timestamp", "time"});
      drop(name, {"in"});
      // The last two are ELAN's.
      if (name.empty() || IsAmong(name, "s sec secs second seconds ssmsec hhmmssms"))
        return {column, 1};
      if (IsAmong(name, "ms msec msecs millis millisecond milliseconds")) return {column, 1e-3};
    }
  }
  return {};
}

bool HoldsTime(std::span<const std::string> cells, size_t column) {
  const std::string_view cell = column < cells.size() ? Trim(cells[column]) : "";
  return !cell.empty() && cell.find_first_not_of("0123456789.,:") == std::string_view::npos;
}

}  // namespace

Columns FindColumns(std::span<const std::string> names, std::span<const std::string> example) {
  std::vector<std::string> letters(names.size());
  std::ranges::transform(names, letters.begin(), LettersOf);
  Columns columns{
      .audio =
          Find(letters,
               "audiofilepath audiopath audiofile audiofilename wavfilename wavpath wavfile path "
               "filepath filename file audio wav recording clip id"),
      .text = Find(letters,
                   "normalizedtext normalizedtranscription text sentence transcript transcription "
                   "txt words caption"),
      .speaker = Find(letters, "speaker speakerid clientid client spk spkid speakername talker"),
      .channel = Find(letters, "channel"),
      .start = FindTime(letters, kStarts),
      .end = FindTime(letters, kEnds),
      .duration = FindTime(letters, "duration dur"),
      .count = names.size()};
  // These as often name sources or people.
  const Columns::Time from = FindTime(letters, "from in");
  const Columns::Time to = FindTime(letters, "to out");
  if (columns.start.column == kNone && HoldsTime(example, from.column) &&
      HoldsTime(example, to.column)) {
    columns.start = from;
    columns.end = to;
  }
  // NeMo's offset is a start, and the one that follows an onset is an end.
  const Columns::Time offset = FindTime(letters, "offset");
  if (columns.start.column == kNone) {
    columns.start = offset;
  } else if (columns.end.column == kNone && letters[columns.start.column].starts_with("onset")) {
    columns.end = offset;
  }
  if (columns.text != kNone && letters[columns.text] == "txt")
    columns.key = Find(letters, "key");  // WeNet's.
  return columns;
}

void RequireWholeSpan(std::span<const std::string> names, std::span<const std::string> example,
                      const Columns& columns) {
  const bool has_start = columns.start.column != kNone;
  if (has_start && (columns.end.column != kNone || columns.duration.column != kNone)) return;
  for (size_t column = 0; column < names.size(); ++column) {
    // A time in the recording that a clip was cut from says nothing of the clip.
    const auto is_other = [](const std::string& word) {
      return IsAmong(word, "orig original source src parent word words");
    };
    if (column == columns.start.column || !HoldsTime(example, column) ||
        std::ranges::any_of(WordsOf(names[column]), is_other))
      continue;
    const auto is_time = [&](const std::string& word) {
      return IsAmong(word, "start begin onset offset end stop") || (has_start && word == "length");
    };
    const bool is_lone_end = column == columns.end.column && names.size() == 3;
    if (!is_lone_end && std::ranges::any_of(WordsOf(names[column]), is_time)) {
      throw Error(
          "cannot tell what span the column '{}' gives; head the times 'start' and 'end', in "
          "seconds",
          Printable(names[column]));
    }
  }
}

std::optional<double> ParseTime(std::string_view text, double unit) {
  if (text.empty()) return std::nullopt;
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  const std::vector<std::string_view> parts = Split(number, ':');
  double seconds = parts.size() > 3 ? -1 : 0;
  for (const std::string_view part : parts) {
    const double value = ParseNumber<double>(part).value_or(-1);
    seconds = value >= 0 && seconds >= 0 ? 60 * seconds + value : -1;
  }
  if (parts.size() == 1) seconds *= unit;
  if (!(seconds >= 0 && seconds < 1e7))
    throw Error("'{}' is not a time; write seconds, as in 12.5", Printable(text));
  return seconds;
}

AudioSpan MakeSpan(std::optional<double> start, std::optional<double> end) {
  if (end && *end <= start.value_or(0)) throw Error("it ends at {} s, not after its start", *end);
  return {start.value_or(0), end};
}

void AddRow(const std::string& where, std::span<const std::string> cells, const Columns& columns,
            const ManifestFiles& files, ChannelColumn& channels, SpeechCorpus& corpus) {
  const auto cell = [&](size_t column) { return column < cells.size() ? Trim(cells[column]) : ""; };
  const auto time = [&](Columns::Time place) { return ParseTime(cell(place.column), place.unit); };
  CorpusUtterance utterance;
  utterance.where = where;
  utterance.key = cell(columns.key);
  utterance.raw_text = cell(columns.text);
  utterance.speaker = cell(columns.speaker);
  utterance.audio = files.find_audio(cell(columns.audio));
  const auto fail = [&](const char* kind, std::string detail) {
    CorpusProblem& problem = corpus.LeaveOut(kind, where, std::move(detail));
    problem.key = utterance.key;
    problem.audio =
        utterance.audio.empty() ? files.folder + std::string(cell(columns.audio)) : utterance.audio;
  };
  if (utterance.audio.empty()) {
    return fail("missing audio",
                fmt::format("found no file '{}'; give its path from the table's folder",
                            Printable(cell(columns.audio))));
  }
  try {
    const std::optional<double> start = time(columns.start);
    std::optional<double> end = time(columns.end);
    // Without a start, a duration is only the file's length, often rounded.
    if (const std::optional<double> duration =
            start && !end ? time(columns.duration) : std::nullopt)
      end = start.value_or(0) + *duration;
    utterance.span = MakeSpan(start, end);
  } catch (const Error& error) {
    return fail("bad times", error.what());
  }
  corpus.utterances.push_back(std::move(utterance));
  channels.Add(corpus, cell(columns.channel));
}

}  // namespace hearken
