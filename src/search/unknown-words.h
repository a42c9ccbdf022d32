#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace hearken {

inline constexpr std::string_view kUnknownWord = "<unk>";

// Lets a search spell words that the lexicon lacks. They all have one id, and a path's tokens say
// how each is spelled. The roles must leave no doubt where one ends: at a required separator, or at
// a unit that can only begin a word.
struct UnknownWords {
  struct Role {
    bool begins = false;
    bool continues = false;
    bool ends = false;
  };

  std::vector<Role> roles = {};  // For each unit, from the blank on. Empty allows no such word.
  float cost = 0;                // Of a word, beside that of backing off all the way.
  float unit_cost = 0;           // Of each of its units; at least 0.
};

}  // namespace hearken
