#pragma once
#include <span>
#include <string>
#include <string_view>

#include "recognizer/transcript.h"

namespace hearken {

enum class FormatId { kText, kCtm, kSrt, kVtt, kTextGrid, kJson };
constexpr std::string_view EnumNames(FormatId) { return "text ctm srt vtt textgrid json"; }

struct Cue {
  std::span<const Transcript::Word> words;  // Of the transcript.
  std::string text;                         // With a line break if it needs one.
  double start;
  double end;
};

// Subtitles of up to two lines, which end at a sentence's end, at a pause or when they are full.
std::vector<Cue> MakeCues(const Transcript& transcript);

// One way to write a Transcript.
struct TranscriptFormat {
  FormatId id;
  std::string_view extension;  // With its dot.
  bool holds_many;             // Whether several recordings may follow each other in one file.
  // Of the transcript's units, textgrid makes a second tier and json a list; the rest ignore them.
  std::string (*write)(const std::string& key, const Transcript& transcript);

  static const TranscriptFormat& Of(FormatId id);
};

}  // namespace hearken
