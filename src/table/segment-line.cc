#include "table/segment-line.h"

#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {

double ParseSeconds(std::string_view text) {
  const std::optional<double> seconds = ParseNumber<double>(text);
  if (!seconds || !std::isfinite(*seconds)) {
    throw Error("'{}' is not a time; write seconds, as in 12.5", Printable(text));
  }
  return *seconds;
}

SegmentLine SegmentLine::Parse(std::string_view fields,
                               const std::function<double(std::string_view)>& parse_time) {
  const std::vector<std::string_view> words = SplitWords(fields);
  if (words.size() != 3 && words.size() != 4) {
    throw Error("expected 'recording start end [channel]' after the key but found '{}'",
                Printable(fields));
  }
  SegmentLine segment;
  segment.recording = words[0];
  segment.start = parse_time(words[1]);
  if (ParseNumber<double>(words[2]) != -1) segment.end = parse_time(words[2]);
  if (words.size() == 4) {
    segment.channel = ParseNumber<int>(words[3]);
    if (segment.channel.value_or(-1) < 0) {
      throw Error("'{}' is not a channel; number them from 0", Printable(words[3]));
    }
  }
  return segment;
}

void SegmentLine::RequireSpan() const {
  if (start < 0) throw Error("it starts at {} s, before its recording", start);
  if (!is_span()) throw Error("it ends at {} s, which is not after its start at {} s", *end, start);
}

}  // namespace hearken
