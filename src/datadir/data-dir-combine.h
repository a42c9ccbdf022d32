#pragma once
#include <span>
#include <string>

#include "base/options.h"

namespace hearken {

// Not a bool, so that it takes its value as a second word, as in Kaldi's "--skip-fix true".
enum class SkipFix { kFalse, kTrue };
constexpr std::string_view EnumNames(SkipFix) { return "false true"; }

struct CombineOptions {
  std::string extra_files;
  SkipFix skip_fix = SkipFix::kFalse;

  void Register(Options& options);
};

// Joins the files that all the sources have. If only some have segments or utt2uniq, those are made
// for the others. Two different lines for one key are an error.
void CombineDataDirs(const CombineOptions& options, std::span<const std::string> sources,
                     const std::string& destination);

}  // namespace hearken
