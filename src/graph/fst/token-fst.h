#pragma once
#include <cstdint>
#include <string>

#include "base/options.h"
#include "graph/fst/transducer.h"

namespace hearken {

// The labels of tokens.txt: epsilon, the blank, the units, and then #0, #1 and so on.
inline constexpr int32_t kBlankToken = 1;
constexpr int32_t UnitToken(int32_t unit) { return unit + 1; }
constexpr int32_t DisambiguationToken(int32_t num_units, int32_t number) {
  return UnitToken(num_units) + 1 + number;
}

enum class TokenRules {
  kExactCtc,  // A repeated unit needs a blank between, and blanks alone give no units.
  kEesen,     // A run of one unit may count as several, and blanks alone are not accepted.
};
constexpr std::string_view EnumNames(TokenRules) { return "exact eesen"; }

struct TokenOptions {
  TokenRules rules = TokenRules::kExactCtc;
  void Register(Options& options);
};

// T, from a token for each frame to units. It can put out a disambiguation symbol anywhere.
// Sorted by output label. The exact T has an arc for each pair of units.
Transducer MakeTokenFst(int32_t num_units, int32_t num_disambiguation_symbols, TokenRules rules);

// Gives what composing the exact T with `units` gives, without building T. `units` must be
// connected and sorted by input, with unit tokens or epsilon as inputs. Each of its paths appears
// once for each way to spread it over frames. Sorted by input label.
Transducer ApplyCtcRules(const Transducer& units);

}  // namespace hearken
