#pragma once
#include <span>
#include <string>
#include <vector>

#include "recognizer/decoding/segment-search.h"

namespace hearken {

// A stretch of a long recording that can be scored as an utterance of its own.
struct RecordingPart {
  double start = 0;  // Seconds. A part lasts until the next one starts.
  std::vector<std::string> reference;
  Transcript transcript;
  std::vector<ScoreChunk> chunks;
};

// Decodes a recording's scores, which have the priors, aligns the result with the whole reference,
// and splits both at pauses. The parts' errors add up to those of the whole recording. A pause
// beside a wrong word is used only to keep a part under 30 s, or with a grammar. There is at least
// one part.
std::vector<RecordingPart> SplitRecording(const GraphDirectory& graph,
                                          const DecoderSettings& settings,
                                          std::span<const std::string> reference,
                                          std::vector<ScoreChunk> chunks);

}  // namespace hearken
