#pragma once
#include <string>

#include "base/options.h"
#include "matrix/precision.h"

namespace hearken {

struct ImportOptions {
  std::string language;
  Precision precision = Precision::kInt8;
  int num_threads = 0;

  void Register(Options& options);
};

// `hearken import`.
void RunImportCommand(const ImportOptions& options, const std::string& model,
                      const std::string& directory);

}  // namespace hearken
