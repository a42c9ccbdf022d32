#pragma once
#include <span>
#include <string>

#include "base/options.h"

namespace hearken {

struct PasteOptions {
  int length_tolerance = 0;  // Frames.
  bool binary = true;

  void Register(Options& options);
};

// Joins features side by side. The inputs and the output are all tables or all plain files. The
// first table gives the utterances and their order; one that another table lacks, or whose
// lengths differ by too much, is named and skipped.
void PasteFeatures(const PasteOptions& options, std::span<const std::string> inputs,
                   const std::string& output);

}  // namespace hearken
