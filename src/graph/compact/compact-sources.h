#pragma once
#include <string>
#include <string_view>

#include "base/options.h"
#include "graph/compact/compact-builder.h"

namespace hearken {

enum class LmType { kArpa, kPhrases, kFst };
constexpr std::string_view EnumNames(LmType) { return "arpa phrases fst"; }

struct LangGraphOptions {
  LmType lm_type = LmType::kArpa;
  int max_order = 0;
  std::string max_memory;
  void Register(Options& options);
};

// Writes the compact graph of a lang directory and a language model, and logs its report.
void MakeCompactGraph(const std::string& lang_directory, const std::string& lm_name,
                      const LangGraphOptions& options, const std::string& graph_name);

// The lexicon of a lang directory, with the ids of its words.txt and units.txt. If L.fst has an
// optional space, it becomes the separator of `options`.
Lexicon ReadLangLexicon(const std::string& directory, CompactGraphOptions& options);

}  // namespace hearken
