#pragma once
#include <functional>
#include <optional>
#include <string_view>

namespace hearken {

// A time as Kaldi's files give it: a finite number of seconds, with a decimal point.
double ParseSeconds(std::string_view text);

// What follows the utterance's key on a line of Kaldi's segments file.
struct SegmentLine {
  std::string_view recording;
  double start = 0;
  std::optional<double> end;  // None for the end of the recording, which is written as -1.
  std::optional<int> channel;

  // Reads "recording start end [channel]". The result refers to `fields`.
  static SegmentLine Parse(
      std::string_view fields,
      const std::function<double(std::string_view)>& parse_time = ParseSeconds);

  bool is_span() const { return start >= 0 && (!end || *end > start); }
  void RequireSpan() const;
};

}  // namespace hearken
