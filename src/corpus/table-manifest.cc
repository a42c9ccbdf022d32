#include <algorithm>
#include <map>
#include <span>

#include "base/strings.h"
#include "corpus/delimited.h"
#include "corpus/table-columns.h"
#include "io/media-type.h"

namespace hearken {
namespace {

constexpr size_t kMaxTitleRows = 30;

class Table {
 public:
  Table(const std::string& path, std::string_view text, const ManifestFiles& files)
      : path_(path), text_(text), files_(files) {}

  SpeechCorpus Read() && {
    for (const bool has_header : {true, false}) {
      for (const char delimiter : {'\t', '|', ';', ','}) {
        const std::vector<DelimitedRow> top = SplitRows(delimiter, kMaxTitleRows);
        for (size_t row = 0; row < top.size(); ++row) {
          const std::vector<std::string>& below = top[std::min(row + 1, top.size() - 1)].cells;
          const Columns columns = has_header ? FindColumns(top[row].cells, below)
                                             : GuessColumns(std::span(top).subspan(row), delimiter);
          if (!columns.suffice()) continue;
          if (has_header)
            WithContext(Where(top[row]), [&] { RequireWholeSpan(top[row].cells, below, columns); });
          if (!has_header && row > 0) RefuseHeaderWithoutText(top[row - 1], columns);
          const std::vector<DelimitedRow> rows = SplitRows(delimiter, SIZE_MAX);
          // With no header, what looks like a title may be a row whose audio is missing.
          AddRows(std::span(rows).subspan(has_header ? row + 1 : 0), columns, delimiter);
          return std::move(corpus_);
        }
      }
    }
    throw Error(
        "{}: cannot tell which columns hold the recordings and their words; head them 'file' and "
        "'text'",
        path_);
  }

 private:
  std::string Where(const DelimitedRow& row) const { return fmt::format("{}:{}", path_, row.line); }

  std::vector<DelimitedRow> SplitRows(char delimiter, size_t max_rows) const {
    return WithContext(path_, [&] { return SplitDelimited(text_, delimiter, max_rows); });
  }

  // With three cells, the text is last, as in LJSpeech, unless that cell is only ever a speaker's
  // name. Otherwise the text must be the only other cell.
  Columns GuessColumns(std::span<const DelimitedRow> rows, char delimiter) const {
    const std::vector<std::string>& cells = rows[0].cells;
    const auto has_only_names = [&](size_t column) {
      return std::ranges::all_of(rows, [&](const DelimitedRow& row) {
        return column >= row.cells.size() ||
               std::ranges::all_of(Trim(row.cells[column]),
                                   [](char c) { return c > ' ' && c <= '~'; });
      });
    };
    if (cells.size() < 2) return {};
    if (!files_.find_audio(cells[0]).empty()) {
      if (delimiter == '|' && cells.size() == 3) {
        if (has_only_names(2) && !has_only_names(1))
          return {.audio = 0, .text = 1, .speaker = 2, .count = 3};
        return {.audio = 0, .text = 2, .count = 3};
      }
      if (cells.size() == 2) return {.audio = 0, .text = 1, .count = 2};
    } else if (cells.size() == 2 && !files_.find_audio(cells[1]).empty()) {
      return {.audio = 1, .text = 0, .count = 2};
    }
    return {};
  }

  // Under a heading such as client_id, the cells are not what was said.
  void RefuseHeaderWithoutText(const DelimitedRow& above, const Columns& guessed) const {
    const Columns named = FindColumns(above.cells);
    const bool is_header = named.audio == guessed.audio || named.speaker == guessed.text ||
                           named.duration.column == guessed.text;
    if (!is_header || guessed.text >= above.cells.size()) return;
    throw Error("{}: no column holds the words; if '{}' does, head it 'text'", Where(above),
                Printable(above.cells[guessed.text]));
  }

  // A quote that is not closed on its line swallows the rows up to the next one.
  void RequireOneRow(const DelimitedRow& row, char delimiter) const {
    for (const std::string& cell : row.cells) {
      const std::vector<std::string_view> lines = Split(cell, '\n');
      for (const std::string_view line : std::span(lines).subspan(1)) {
        for (const std::string_view part : Split(line, delimiter)) {
          if (part.size() == line.size() ||
              (files_.find_audio(part).empty() && !HasAudioExtension(std::string(Trim(part)))))
            continue;
          throw Error(
              "{}: a double quote on this line is not closed before the row of {}; close or remove "
              "it",
              Where(row), Printable(Trim(part)));
        }
      }
    }
  }

  // Times under names that are not known would otherwise give each row the whole recording.
  void RequireSpansOfSharedFiles() const {
    const auto source = [](const CorpusUtterance& utterance) {
      return std::pair<std::string_view, int>(utterance.audio, utterance.span.channel.value_or(-1));
    };
    std::map<std::pair<std::string_view, int>, const CorpusUtterance*> firsts;
    std::vector<const CorpusUtterance*> sharing;
    for (const CorpusUtterance& utterance : corpus_.utterances) {
      if (utterance.span.end) continue;
      const CorpusUtterance* first = firsts.emplace(source(utterance), &utterance).first->second;
      if (first->raw_text != utterance.raw_text) sharing.push_back(&utterance);
    }
    if (sharing.empty() || 3 * sharing.size() < corpus_.utterances.size()) return;
    throw Error(
        "{}: this row and {} have other words for the same audio; head the columns of their times "
        "'start' and 'end'",
        sharing[0]->where, firsts[source(*sharing[0])]->where);
  }

  void AddRows(std::span<const DelimitedRow> rows, const Columns& columns, char delimiter) {
    corpus_.layout = "the table " + path_;
    for (DelimitedRow row : rows) {
      RequireOneRow(row, delimiter);
      std::vector<std::string>& cells = row.cells;
      // Text in the last column may hold the delimiter without quotes.
      if (cells.size() > columns.count && columns.text + 1 == columns.count) {
        for (size_t i = columns.count; i < cells.size(); ++i)
          cells[columns.text] += delimiter + cells[i];
        cells.resize(columns.count);
      }
      if (cells.size() > columns.count) {
        corpus_
            .LeaveOut("malformed row", Where(row),
                      fmt::format("it has {} cells, not {}; put its text in double quotes",
                                  cells.size(), columns.count))
            .audio = files_.find_audio(cells[columns.audio]);
      } else {
        AddRow(Where(row), cells, columns, files_, channels_, corpus_);
      }
    }
    channels_.Apply(corpus_);
    if (columns.count > 2) RequireSpansOfSharedFiles();
  }

  const std::string& path_;
  std::string_view text_;
  const ManifestFiles& files_;
  ChannelColumn channels_;
  SpeechCorpus corpus_;
};

}  // namespace

SpeechCorpus ParseTable(const std::string& path, std::string_view text,
                        const ManifestFiles& files) {
  return Table(path, text, files).Read();
}

}  // namespace hearken
