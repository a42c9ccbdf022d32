#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "io/line-reader.h"
#include "text/symbol-table.h"

namespace hearken {

struct LabelerOptions {
  std::string space_unit;  // Goes between words, unless empty.
  std::string oov_word;    // Stands in for unknown words, unless empty.
  void Register(Options& options);
};

// Turns transcripts into CTC labels.
class Labeler {
 public:
  // Reads units.txt and lexicon_numbers.txt, and uses each word's first pronunciation.
  Labeler(const std::string& lang_directory, const LabelerOptions& options);

  // Eesen's rules: each word's last pronunciation, and between words the labels of `space_word`,
  // unless that is empty. If the lexicon lacks `oov_word`, there is no stand-in.
  Labeler(LineReader& lexicon_numbers, std::string_view oov_word, std::string_view space_word);

  bool has_stand_in() const { return oov_word_.has_value(); }

  struct Result {
    std::vector<int32_t> labels;  // Without the unknown words, unless there is a stand-in.
    std::vector<std::string_view> unknown_words;  // Views of the argument.
  };
  Result Label(const std::vector<std::string>& words) const;

 private:
  void ReadEntries(LineReader& reader, int32_t num_units, bool last_wins);

  SymbolTable words_;
  std::vector<std::vector<int32_t>> labels_;  // For each word.
  std::vector<int32_t> space_labels_;
  std::optional<int32_t> oov_word_;
};

}  // namespace hearken
