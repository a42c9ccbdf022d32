#pragma once
#include <cstdint>
#include <numbers>
#include <optional>
#include <vector>

#include "graph/fst/transducer.h"
#include "lexicon/lexicon.h"

namespace hearken {

// Taking an optional space and skipping it are equally likely.
inline constexpr float kSpaceChoiceCost = std::numbers::ln2_v<float>;

// The disambiguation symbols that make L determinizable (Mohri, Pereira and Riley, 2002).
struct Disambiguation {
  // For each entry that equals or begins another, k for the #k that ends it; otherwise 0.
  std::vector<int32_t> numbers;
  int32_t space_number = 1;  // Follows an optional space; the highest number.
};
Disambiguation Disambiguate(const Pronunciations& entries);

// A token that may come before the first word, and after each entry that does not end in it.
struct OptionalToken {
  int32_t token = 0;          // 0 for none.
  int32_t disambiguator = 0;  // Follows the token, unless 0.
  double probability = 0.5;   // Of taking it; above 0 and below 1.
};

// A loop over the entries, whose units are tokens, with the word on the first arc of each.
// Unless they are 0, an arc from `backoff_token` to `backoff_word` may come between entries.
Transducer MakeLexiconLoop(const Pronunciations& entries, const OptionalToken& optional,
                           int32_t backoff_token = 0, int32_t backoff_word = 0);

// L in Eesen's form, from tokens to words, sorted by output label. #0 passes through as the word
// after the lexicon's last. Unless `space_unit` is 0, it is the optional token.
Transducer MakeLexiconFst(const Lexicon& lexicon, const Disambiguation& disambiguation,
                          int32_t space_unit);

// What an L says, without its disambiguation symbols.
struct TokenLexicon {
  Pronunciations entries;              // Units are tokens, and costs include the choice of a space.
  std::vector<bool> space_may_follow;  // For each entry.
  int32_t space_token = 0;             // 0 if there is no optional space.
};

// Recovers the pronunciations from an L that MakeLexiconFst or Eesen made. Gives nothing if it has
// another form.
std::optional<TokenLexicon> ParseLexiconFst(const Transducer& fst, int32_t num_units,
                                            int32_t backoff_word);

}  // namespace hearken
