#pragma once
#include <string>

#include "io/line-reader.h"

namespace hearken {

// Trains a SentencePiece unigram model (Kudo, 2018) of at most `size` pieces on one sentence from
// each line, and writes it with the lexicon of those sentences' words. A piece's unit is its id
// plus 1.
void WritePieceDictionary(LineReader& text, int size, const std::string& directory);

}  // namespace hearken
