#pragma once
#include <string>

#include "io/line-reader.h"
#include "io/output.h"
#include "lm/ngram-model.h"

namespace hearken {

struct ArpaOptions {
  std::string start_symbol{kSentenceStart};
  std::string end_symbol{kSentenceEnd};
  int max_warnings = 30;                  // The most skipped n-grams to name; negative for all.
  int max_order = NgramModel::kMaxOrder;  // Longer n-grams are passed over.
};

// Reads a model as SRILM, IRSTLM or KenLM write it. N-grams that no sentence can hold, such as
// "</s> <s>", are left out; so, with a warning, are those whose context is not in the file.
NgramModel ReadArpa(LineReader& reader, const ArpaOptions& options = {});

// Each order is sorted by the bytes of its words, first word first.
void WriteArpa(const NgramModel& model, Output& output);

// The same by extended file name. Writing also logs the model's size.
NgramModel ReadArpaFile(const std::string& name);
void WriteArpaFile(const NgramModel& model, const std::string& name);

}  // namespace hearken
