#pragma once
#include <cstdint>
#include <numbers>
#include <vector>

#include "graph/fst/transducer.h"
#include "lm/ngram-model.h"

namespace hearken {

// How the words of a model are to appear in G.
struct GrammarLabels {
  static constexpr int32_t kDropped = -1;

  // A label for each word of the model. N-grams with a kDropped word are left out. The start
  // and end of a sentence may be epsilon, and then become the start state and final costs.
  std::vector<int32_t> words;
  int32_t backoff = 0;  // The input label of back-off arcs, whose output is epsilon.
};

// G: a state for each context that has n-grams of its own, and from it an arc for each of them
// and a back-off arc. A cost is -`log_scale` times a base-10 log. The result is connected, so it
// has no states if no sentence is possible.
Transducer MakeGrammarFst(const NgramModel& model, const GrammarLabels& labels,
                          double log_scale = std::numbers::ln10);

// Gives each word its id in `table`, and the sentence marks epsilon. With `ignore_case`, a word
// that the table lacks takes one that differs only in ASCII letter case, unless another word has
// it.
GrammarLabels LookUpWords(const NgramModel& model, const SymbolTable& table,
                          bool ignore_case = false);

// The words of the model that `labels` drops, with markers such as <unk> first.
std::vector<std::string_view> DroppedWords(const NgramModel& model, const GrammarLabels& labels);

// Whether words were dropped and none is left but markers such as <unk>, which survive even when
// the letter case is wrong.
bool DropsAllSpeech(const NgramModel& model, const GrammarLabels& labels);

// Warns of the dropped words, naming up to `limit` of them, or throws Error if they are all speech.
void ReportDroppedWords(const NgramModel& model, const GrammarLabels& labels,
                        std::string_view model_name, int limit = 5);

}  // namespace hearken
