#pragma once
#include <string>
#include <string_view>

#include "recognizer/transcript.h"

namespace hearken {

// One way to write a Transcript.
struct TranscriptFormat {
  std::string_view name;       // text, ctm, srt, vtt, textgrid or json.
  std::string_view extension;  // With its dot.
  bool holds_many;             // Whether several recordings may follow each other in one file.
  // Of the transcript's units, textgrid makes a second tier and json a list; the rest ignore them.
  std::string (*write)(const std::string& key, const Transcript& transcript);

  // Takes the value of --format, in either letter case. Throws UsageError.
  static const TranscriptFormat& Named(std::string_view name);
};

}  // namespace hearken
