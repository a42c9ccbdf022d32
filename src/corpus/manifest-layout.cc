#include <algorithm>
#include <climits>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>

#include "base/strings.h"
#include "corpus/delimited.h"
#include "corpus/layouts.h"
#include "io/files.h"
#include "io/limits.h"
#include "io/text-encoding.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTitleRows = 30;
constexpr size_t kNone = SIZE_MAX;

// Which cell of a row holds what.
struct Columns {
  size_t audio = kNone;
  size_t text = kNone;
  size_t speaker = kNone;
  size_t start = kNone;
  size_t end = kNone;
  size_t duration = kNone;
  size_t count = 0;

  bool suffice() const { return audio != kNone && text != kNone; }
};

// Names are compared by their ASCII letters, in either case. The first of each list wins.
Columns FindColumns(std::vector<std::string> names) {
  for (std::string& name : names) {
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    std::erase_if(name, [](char c) { return c < 'a' || c > 'z'; });
  }
  const auto find = [&](std::string_view choices) {
    for (const std::string_view choice : SplitWords(choices)) {
      const auto found = std::ranges::find(names, choice);
      if (found != names.end()) return static_cast<size_t>(found - names.begin());
    }
    return kNone;
  };
  return {
      .audio = find("audiofilepath audiopath audiofile audiofilename wavfilename path filepath "
                    "filename file audio wav recording clip id"),
      .text = find("normalizedtext normalizedtranscription text sentence transcript transcription"),
      .speaker = find("speaker speakerid clientid"),
      .start = find("start starttime offset"),
      .end = find("end endtime"),
      .duration = find("duration"),
      .count = names.size()};
}

// A device or a FIFO could feed a reader for ever.
bool IsPlainFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Empty if there is no such file.
std::string FindAudio(const fs::path& folder, std::string_view cell) {
  std::string name(Trim(cell));
  if (name.empty() || name.size() > PATH_MAX || name.find('\0') != name.npos) return "";
  if (!FileExists(folder / name)) std::ranges::replace(name, '\\', '/');
  for (const fs::path& base :
       {folder, folder / "clips", folder / "wavs", folder / "audio", fs::path()}) {
    std::string path = base / name;
    if (IsPlainFile(path)) return path == "-" ? "./-" : path;
    for (const std::string_view extension : kAudioExtensions) {
      if (IsPlainFile(path + std::string(extension))) return path.append(extension);
    }
  }
  return "";
}

class Manifest {
 public:
  Manifest(Input input, std::function<std::string(std::string_view)> find_audio)
      : path_(input.name()), find_audio_(std::move(find_audio)) {
    input.ConvertUtf16();
    std::string line;
    size_t blank_bytes = 0;
    for (int64_t number = 1; input.ReadTypedLine(line); ++number) {
      blank_bytes = Trim(line).empty() ? blank_bytes + line.size() + 1 : 0;
      try {
        if (blank_bytes > kLongestLine) RefuseExcess(kLongestLine, "bytes of white space");
        RequireUtf8(line);
      } catch (Error& error) {
        error.AddContext(Where(number));
        throw;
      }
      if (line != "\x1A") text_.append(WithoutByteOrderMark(line));
      text_.push_back('\n');
    }
    input.Close();
  }

  SpeechCorpus Read() && {
    if (Trim(text_).empty()) throw Error("{} is empty; list the recordings and their words", path_);
    if (Trim(text_).starts_with('{') || ExtensionOf(path_).starts_with(".json")) {
      ReadJsonLines();
    } else {
      ReadTable();
    }
    return std::move(corpus_);
  }

 private:
  std::string Where(int64_t line) const { return fmt::format("{}:{}", path_, line); }

  void Add(int64_t line, const std::vector<std::string>& cells, const Columns& columns) {
    const auto cell = [&](size_t column) {
      return column < cells.size() ? Trim(cells[column]) : "";
    };
    CorpusUtterance utterance;
    utterance.where = Where(line);
    utterance.raw_text = cell(columns.text);
    utterance.speaker = cell(columns.speaker);
    utterance.audio = find_audio_(cell(columns.audio));
    if (utterance.audio.empty()) {
      return corpus_.LeaveOut(
          "missing audio", utterance.where,
          fmt::format("found no file '{}'; give its path from the table's folder",
                      Printable(cell(columns.audio))));
    }
    try {
      // Without a start, a duration is only the file's length, often rounded.
      const bool by_duration = cell(columns.end).empty() && !cell(columns.start).empty();
      if (by_duration) SetSpan("", cell(columns.duration), utterance);
      SetSpan(cell(columns.start), cell(columns.end), utterance);
      if (by_duration && utterance.end) *utterance.end += utterance.start;
    } catch (const Error& error) {
      return corpus_.LeaveOut("bad times", utterance.where, error.what());
    }
    corpus_.utterances.push_back(std::move(utterance));
  }

  void ReadJsonLines() {
    corpus_.layout = "a JSON-lines manifest";
    int64_t line = 0;
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view text = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(text.size() + 1);
      ++line;
      if (Trim(text).empty()) continue;
      WithContext(Where(line), [&] { CheckJsonSize(text); });
      const auto object = nlohmann::json::parse(text, nullptr, false);
      if (!object.is_object()) {
        throw Error("{}: '{}' is not a JSON object; write one whole object on each line",
                    Where(line), Printable(text));
      }
      std::vector<std::string> names;
      std::vector<std::string> cells;
      for (const auto& [name, value] : object.items()) {
        if (!value.is_string() && !value.is_number()) continue;
        names.push_back(name);
        cells.push_back(value.is_string() ? value.get<std::string>() : value.dump());
      }
      if (const Columns columns = FindColumns(names); columns.suffice()) {
        Add(line, cells, columns);
      } else {
        corpus_.LeaveOut("malformed row", Where(line), "it needs 'audio_filepath' and 'text'");
      }
    }
  }

  // LJSpeech's rows are name, text and text in words. Otherwise the text must be the only other
  // cell.
  Columns GuessColumns(const std::vector<std::string>& cells, char delimiter) const {
    if (cells.size() < 2) return {};
    if (!find_audio_(cells[0]).empty()) {
      if (delimiter == '|' && cells.size() == 3) return {.audio = 0, .text = 2, .count = 3};
      if (cells.size() == 2) return {.audio = 0, .text = 1, .count = 2};
    } else if (cells.size() == 2 && !find_audio_(cells[1]).empty()) {
      return {.audio = 1, .text = 0, .count = 2};
    }
    return {};
  }

  std::vector<DelimitedRow> SplitRows(char delimiter, size_t max_rows) const {
    return WithContext(path_, [&] { return SplitDelimited(text_, delimiter, max_rows); });
  }

  void ReadTable() {
    for (const bool has_header : {true, false}) {
      for (const char delimiter : {'\t', '|', ';', ','}) {
        const std::vector<DelimitedRow> top = SplitRows(delimiter, kMaxTitleRows);
        for (size_t row = 0; row < top.size(); ++row) {
          const Columns columns =
              has_header ? FindColumns(top[row].cells) : GuessColumns(top[row].cells, delimiter);
          if (!columns.suffice()) continue;
          const std::vector<DelimitedRow> rows = SplitRows(delimiter, SIZE_MAX);
          // With no header, what looks like a title may be a row whose audio is missing.
          return AddRows(std::span(rows).subspan(has_header ? row + 1 : 0), columns, delimiter);
        }
      }
    }
    throw Error(
        "{}: cannot tell which columns hold the recordings and their words; head them 'file' and "
        "'text'",
        path_);
  }

  void AddRows(std::span<const DelimitedRow> rows, const Columns& columns, char delimiter) {
    corpus_.layout = "the table " + path_;
    for (DelimitedRow row : rows) {
      std::vector<std::string>& cells = row.cells;
      // Text in the last column may hold the delimiter without quotes.
      if (cells.size() > columns.count && columns.text + 1 == columns.count) {
        for (size_t i = columns.count; i < cells.size(); ++i)
          cells[columns.text] += delimiter + cells[i];
        cells.resize(columns.count);
      }
      if (cells.size() > columns.count) {
        corpus_.LeaveOut("malformed row", Where(row.line),
                         fmt::format("it has {} cells, not {}; put its text in double quotes",
                                     cells.size(), columns.count));
      } else {
        Add(row.line, cells, columns);
      }
    }
  }

  std::string path_;
  std::function<std::string(std::string_view)> find_audio_;
  std::string text_;
  SpeechCorpus corpus_;
};

}  // namespace

SpeechCorpus ReadManifestLayout(const std::string& path) {
  if (HasAudioExtension(path)) {
    throw Error("{} is one recording; name the folder that holds it and its transcript", path);
  }
  if (const std::string extension = ExtensionOf(path);
      extension.starts_with(".xls") || extension == ".ods") {
    throw Error("{} is a workbook; save its sheet as CSV, in UTF-8", path);
  }
  const fs::path folder = fs::path(path).parent_path();
  return ParseManifest(Input::FromPath(path),
                       [&](std::string_view cell) { return FindAudio(folder, cell); });
}

SpeechCorpus ParseManifest(Input input,
                           std::function<std::string(std::string_view cell)> find_audio) {
  return Manifest(std::move(input), std::move(find_audio)).Read();
}

}  // namespace hearken
