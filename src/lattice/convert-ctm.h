#pragma once
#include <string>

namespace hearken {

// Extended file names.
struct CtmConversion {
  std::string segments;
  std::string reco2file_and_channel;
  std::string input;
  std::string output;
  bool skip_unknown = false;  // Utterances that segments lacks are skipped, not an error.
};

// Rewrites a CTM of utterances as one of the recordings that they were cut from.
void ConvertCtm(const CtmConversion& conversion);

}  // namespace hearken
