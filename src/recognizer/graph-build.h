#pragma once
#include <string>

#include "base/options.h"

namespace hearken {

// The files are paths. At most one of lm, phrases and grammar is given.
struct GraphBuildOptions {
  std::string tokens;
  std::string blank;
  std::string lexicon;
  std::string lm;
  std::string phrases;
  std::string grammar;
  std::string grammar_words;
  bool lexicon_free = false;
  bool optional_separator = false;
  int max_order = 0;
  std::string max_memory;
  bool export_tlg = false;

  void Register(Options& options);
  void Check() const;
};

// Writes a GraphDirectory, and logs what it found and what it left out.
void BuildGraphDirectory(const GraphBuildOptions& options, const std::string& directory);

}  // namespace hearken
