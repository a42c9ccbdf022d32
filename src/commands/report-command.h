#pragma once
#include <string>

#include "report/report.h"

namespace hearken {

// `hearken report`. `parsed` says which options the user gave.
void RunReportCommand(ReportOptions options, const Options& parsed, const std::string& model_dir,
                      const std::string& corpus, const std::string& path);

}  // namespace hearken
