#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/options.h"
#include "base/ragged.h"
#include "io/symbol-table.h"

namespace hearken {

struct LabelerOptions {
  std::string space_unit;  // Goes between words, unless empty.
  std::string oov_word;    // Stands in for unknown words, unless empty.
  void Register(Options& options);
};

// Turns transcripts into CTC labels, with the first pronunciation of each word.
class Labeler {
 public:
  // Reads units.txt and lexicon_numbers.txt.
  Labeler(const std::string& lang_directory, const LabelerOptions& options);

  struct Result {
    std::vector<int32_t> labels;  // Without the unknown words, unless there is a stand-in.
    std::vector<std::string_view> unknown_words;  // Views of the argument.
  };
  Result Label(const std::vector<std::string>& words) const;

 private:
  SymbolTable words_;
  Ragged<int32_t> labels_;  // A row for each word.
  std::optional<int32_t> space_label_;
  std::optional<int32_t> oov_word_;
};

}  // namespace hearken
