#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Transcripts with times. The parsers take what ReadTypedText gives, and throw an Error that names
// `path` and the line.
namespace hearken {

struct TimedText {
  struct Part {
    double start;  // Seconds.
    double end;
    std::string text;
    std::string speaker;
    int64_t line;
  };

  std::vector<Part> parts;  // Those with text, in order of time.
  double duration = 0;      // Of the recording, if the file gives it.
};

// Praat's long or short text format. Each tier of intervals is a speaker's, as for the Montreal
// Forced Aligner. Tiers of phones and notes are passed over, and tiers of single words are used,
// joined between pauses, only if there are no others.
TimedText ParseTextGrid(const std::string& path, std::string_view text);

// SubRip (SRT) or WebVTT, without its markup.
TimedText ParseSubtitles(const std::string& path, std::string_view text);

}  // namespace hearken
