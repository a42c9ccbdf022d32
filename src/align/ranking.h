#pragma once
#include <string>
#include <vector>

namespace hearken {

// A row of ranking.tsv.
struct Suspect {
  double score = 0;
  std::string key;
  double start = 0;  // Seconds.
  double end = 0;
  size_t word = 0;  // From 1.
  std::string text;
  std::string heard;
  std::string transcript;  // Its file, and perhaps its line.
};

// A title row, and then the suspects, the worst first. No cell can be taken for a formula.
std::string FormatRanking(std::vector<Suspect> suspects);

}  // namespace hearken
