#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "corpus/channel-column.h"
#include "corpus/layouts.h"

// What the columns of a table, or the fields of a JSON object, hold.
namespace hearken {

struct Columns {
  static constexpr size_t kNone = SIZE_MAX;

  struct Time {
    size_t column = kNone;
    double unit = 1;  // In seconds.
  };

  size_t audio = kNone;
  size_t text = kNone;
  size_t speaker = kNone;
  size_t key = kNone;
  size_t channel = kNone;
  Time start = {};
  Time end = {};
  Time duration = {};
  size_t count = 0;

  bool suffice() const { return audio != kNone && text != kNone; }
};

// Names are compared by their ASCII letters, in either case.
// `example` is one row of cells.
Columns FindColumns(std::span<const std::string> names, std::span<const std::string> example = {});

// Throws Error, naming the column, if the names speak of a span that `columns` does not give.
void RequireWholeSpan(std::span<const std::string> names, std::span<const std::string> example,
                      const Columns& columns);

// Adds the row's utterance to the corpus, or else a problem.
void AddRow(const std::string& where, std::span<const std::string> cells, const Columns& columns,
            const ManifestFiles& files, ChannelColumn& channels, SpeechCorpus& corpus);

// Seconds, from "12.5", "12,5" or "0:12.5"; nothing for an empty text. `unit` is that of a bare
// number. Throws Error.
std::optional<double> ParseTime(std::string_view text, double unit = 1);

// Throws Error unless it ends after its start.
AudioSpan MakeSpan(std::optional<double> start, std::optional<double> end);

}  // namespace hearken
