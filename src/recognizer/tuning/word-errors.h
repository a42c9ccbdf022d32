#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recognizer/transcript.h"
#include "scoring/error-rate.h"

namespace hearken {

// What error rates count: words, but characters in Chinese, Japanese, Thai and the like. They are
// compared in the form of Folded, so letter case does not count.
std::vector<std::string> ReferenceUnits(std::string_view text);
std::vector<std::string> ScoringUnits(const Transcript& transcript);
bool AreMostlyCharacters(std::span<const std::string> units);
int64_t CountErrors(std::span<const std::string> reference_units, const Transcript& transcript,
                    const std::string& language);

std::vector<Edit> AlignUnits(std::span<const std::string> reference_units,
                             std::span<const std::string> heard_units, const std::string& language);

// For each of the transcript's words, whether it is right in the alignment of those errors.
std::vector<bool> MarkRightWords(std::span<const std::string> reference_units,
                                 const Transcript& transcript, const std::string& language);

}  // namespace hearken
