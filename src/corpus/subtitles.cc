#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/strings.h"
#include "corpus/table-columns.h"
#include "corpus/timed-text.h"
#include "text/unicode.h"

namespace hearken {
namespace {

constexpr std::string_view kArrow = "-->";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The length of the tag that starts `text`, such as <i>, <v Ann>, <00:01.500> or {\an8}; or 0.
size_t TagLength(std::string_view text) {
  constexpr size_t kLongest = 200;
  text = text.substr(0, kLongest);
  if (text.starts_with("{\\")) return text.find('}') + 1;
  const size_t end = text.starts_with('<') ? text.find('>') : std::string_view::npos;
  if (end == std::string_view::npos) return 0;
  std::string_view tag = text.substr(1, end - 1);
  if (tag.starts_with('/')) tag.remove_prefix(1);
  const std::string name = AsciiLower(tag.substr(0, tag.find_first_of(" .")));
  for (const std::string_view known :
       {"i", "b", "u", "s", "c", "v", "font", "lang", "ruby", "br", "br/"}) {
    if (name == known) return end + 1;
  }
  const bool is_time = tag.find(':') != std::string_view::npos &&
                       tag.find_first_not_of("0123456789:.") == std::string_view::npos;
  return is_time ? end + 1 : 0;
}

// The text of an HTML reference, such as amp, #x27 or eacute; empty if it is not known.
std::string DecodeReference(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"amp", "&"},   {"lt", "<"},     {"gt", ">"},     {"nbsp", " "},  {"quot", "\""},
      {"apos", "'"},  {"lsquo", "‘"},  {"rsquo", "’"},  {"ldquo", "“"}, {"rdquo", "”"},
      {"laquo", "«"}, {"raquo", "»"},  {"ndash", "–"},  {"mdash", "—"}, {"hellip", "…"},
      {"iexcl", "¡"}, {"iquest", "¿"}, {"szlig", "ß"},  {"aelig", "æ"}, {"AElig", "Æ"},
      {"oelig", "œ"}, {"OElig", "Œ"},  {"oslash", "ø"}, {"Oslash", "Ø"}};
  constexpr std::pair<std::string_view, std::string_view> kAccents[] = {
      {"grave", "\u0300"}, {"acute", "\u0301"}, {"circ", "\u0302"},  {"tilde", "\u0303"},
      {"uml", "\u0308"},   {"ring", "\u030A"},  {"caron", "\u030C"}, {"cedil", "\u0327"}};
  if (name.size() < 2) return "";
  for (const auto& [known, text] : kNames) {
    if (name == known) return std::string(text);
  }
  for (const auto& [known, mark] : kAccents) {
    if (name.substr(1) == known && name[0] > ' ' && name[0] <= '~')
      return Composed(name[0] + std::string(mark));
  }
  const bool is_hex = name[1] == 'x' || name[1] == 'X';
  uint32_t code = 0;
  const char* end = std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), code,
                                    is_hex ? 16 : 10)
                        .ptr;
  const bool is_character = code >= ' ' && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  if (name[0] != '#' || end != name.data() + name.size() || !is_character) return "";
  return EncodeUtf8(std::u32string(1, code));
}

// Takes an escape or one byte off the line.
std::string TakeCharacter(std::string_view& line) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&lrm;", ""}, {"&rlm;", ""}, {"\u2060", ""}, {"\\N", " "}, {"\\h", " "}};
  for (const auto& [escape, text] : kEscapes) {
    if (!line.starts_with(escape)) continue;
    line.remove_prefix(escape.size());
    return std::string(text);
  }
  const size_t end = line.starts_with('&') ? line.substr(0, 12).find(';') : std::string_view::npos;
  std::string text = end != std::string_view::npos ? DecodeReference(line.substr(1, end - 1)) : "";
  const size_t length = text.empty() ? 1 : end + 1;
  if (text.empty()) text = line[0];
  line.remove_prefix(length);
  return text;
}

// Sets `speaker` if the line names a voice.
std::string WithoutMarkup(std::string_view line, std::string& speaker) {
  std::string text;
  while (!line.empty()) {
    size_t length = TagLength(line);
    if (line.starts_with("<rt>")) {  // A reading of the characters before it.
      length = std::min(line.find("</r"), line.size());
    } else if (line.starts_with("</rt>")) {
      length = line.find('>') + 1;
    } else if (length > 0 && (line.starts_with("<v ") || line.starts_with("<v."))) {
      const std::string_view tag = line.substr(0, length - 1);
      speaker = Trim(tag.substr(std::min(tag.find(' '), tag.size())));
    } else if (length > 0) {
      if (line.starts_with("<br")) text += ' ';
    } else {
      text += TakeCharacter(line);
    }
    line.remove_prefix(length);
  }
  return std::string(Trim(text));
}

TimedText::Part ParseTimes(std::string_view line) {
  const size_t arrow = line.find(kArrow);
  const std::vector<std::string_view> after = SplitWords(line.substr(arrow + kArrow.size()));
  const std::optional<double> start = ParseTime(Trim(line.substr(0, arrow)));
  const std::optional<double> end = ParseTime(after.empty() ? "" : after[0]);
  if (!start || !end) throw Error("expected times such as 00:01:02,500 --> 00:01:04,000");
  return {*start, *end, "", "", 0};
}

bool IsTimeLine(std::string_view line) {
  const size_t arrow = line.find(kArrow);
  return arrow != std::string_view::npos && IsDigit(line[0]) && line.find(':') < arrow;
}

}  // namespace

TimedText ParseSubtitles(const std::string& path, std::string_view text) {
  const std::vector<std::string_view> lines = Split(text, '\n');
  const bool is_vtt = Trim(text).starts_with("WEBVTT");
  // YouTube's automatic captions time each word, and repeat a line as it rolls up.
  const bool rolls = text.find("><c>") != std::string_view::npos;
  TimedText result;
  std::string last_line;
  bool in_cue = false;
  bool follows_blank = true;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = Trim(lines[i]);
    const bool starts_block =
        std::exchange(follows_blank, lines[i].empty() || (line.empty() && !rolls));
    if (line.empty()) continue;
    const auto number = static_cast<int64_t>(i + 1);
    if (IsTimeLine(line)) {
      result.parts.push_back(
          WithContext(fmt::format("{}:{}", path, number), [&] { return ParseTimes(line); }));
      result.parts.back().line = number;
      in_cue = true;
      continue;
    }
    size_t next = i + 1;
    const bool is_number = std::ranges::all_of(line, IsDigit);
    while (is_number && starts_block && next < lines.size() && Trim(lines[next]).empty()) ++next;
    const bool precedes_times = next < lines.size() && IsTimeLine(Trim(lines[next]));
    if (precedes_times && (is_number || (is_vtt && starts_block))) continue;  // The cue's name.
    if (is_vtt && starts_block && (line.starts_with("NOTE") || line == "STYLE" || line == "REGION"))
      in_cue = false;
    if (!in_cue) continue;
    if (line.find("->") != std::string_view::npos && IsDigit(line[0]) &&
        std::ranges::count(line, ':') >= 2) {
      throw Error("{}:{}: '{}' is not a cue's times; write them as 00:01:02,500 --> 00:01:04,000",
                  path, number, Printable(line));
    }
    TimedText::Part& cue = result.parts.back();
    const std::string words = WithoutMarkup(line, cue.speaker);
    if (words.empty() || (rolls && std::exchange(last_line, words) == words)) continue;
    cue.text.append(cue.text.empty() ? "" : " ").append(words);
  }
  if (result.parts.empty() && !Trim(text).empty() && !is_vtt) {
    throw Error("{}: found no times such as 00:01:02,500 --> 00:01:04,000; name plain text .txt",
                path);
  }
  std::erase_if(result.parts, [](const TimedText::Part& part) { return part.text.empty(); });
  std::ranges::stable_sort(result.parts, {}, &TimedText::Part::start);
  return result;
}

}  // namespace hearken
