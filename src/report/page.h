#pragma once
#include <map>
#include <string>
#include <vector>

#include "report/markup.h"
#include "report/outcome.h"
#include "report/robustness.h"
#include "train/epoch-record.h"

namespace hearken {

// Names, with seconds.
using Stages = std::vector<std::pair<std::string, double>>;

// All that a report shows.
struct ReportFindings {
  std::string title;
  std::string language;
  DecoderSettings decoder;
  std::vector<EpochRecord> history;
  std::vector<Outcome> outcomes;     // At least one.
  size_t worst = 0;                  // How many to show word by word.
  std::map<size_t, Markup> figures;  // By place among the outcomes.
  std::map<size_t, Markup> players;  // Of their audio, by the same places.
  int64_t split_recordings = 0;      // Long ones, whose parts are the outcomes.
  std::vector<ConditionScore> conditions;
  std::vector<std::string> skipped;  // Each a key and a reason.
  Stages decoding_time;
};

// A whole HTML document, with no script and no reference to any other file.
std::string FormatPage(const ReportFindings& findings);

}  // namespace hearken
