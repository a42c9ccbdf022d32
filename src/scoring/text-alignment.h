#pragma once
#include <string>

#include "base/options.h"

namespace hearken {

struct TextAlignmentOptions {
  std::string special_symbol = "<eps>";
  std::string separator = ";";

  void Register(Options& options);
};

// Writes "key a a ; b <eps> ; c d" for each reference, with the hypothesis of the same key.
void AlignTranscripts(const TextAlignmentOptions& options, const std::string& references,
                      const std::string& hypotheses, const std::string& wspecifier);

}  // namespace hearken
