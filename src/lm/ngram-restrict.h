#pragma once
#include <cstdint>
#include <span>

#include "lm/ngram-model.h"
#include "text/symbol-table.h"

namespace hearken {

// Keeps the n-grams whose words all have ids in `vocabulary`, and spells them as it does. `ids`
// has an entry for each word of the model, negative for one to drop; the sentence marks always
// stay. The unigrams are then scaled, and the back-off weights set, so that the probabilities after
// any context sum to 1.
NgramModel RestrictVocabulary(const NgramModel& model, const SymbolTable& vocabulary,
                              std::span<const int32_t> ids);

// Drops the n-grams that are less probable than backing off would make them, since a path through
// G can back off anyway, but keeps those that are contexts. Sets the back-off weights anew.
NgramModel PruneLowProbabilities(const NgramModel& model);

}  // namespace hearken
