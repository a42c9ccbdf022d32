#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "lexicon/token-list.h"

namespace hearken {

using Spelling = std::vector<int32_t>;

// The ways that a model is likely to spell a word with its units; none if it cannot.
//
// A SentencePiece model gives its one way. A bare list of pieces does not say which way was
// trained, so this returns up to three: the one that byte-pair merges or WordPiece give, and the
// two likeliest under a unigram model, since both kinds of list put their best pieces first.
std::vector<Spelling> Spell(const TokenList& tokens, std::string_view word);

struct SpelledText {
  Spelling units;
  std::string_view unknown_word;  // The first that cannot be spelled; empty if there is none.
};

// Each word's first spelling, in the tokens' letter case and with any separator between.
SpelledText SpellText(const TokenList& tokens, std::span<const std::string_view> words,
                      const std::string& language = "");

}  // namespace hearken
