#pragma once
#include "graph/fst/lexicon-fst.h"
#include "graph/fst/transducer.h"

namespace hearken {

// LG, from unit tokens to words, built directly rather than by composing, determinizing and
// minimizing. Each state of G becomes a prefix tree of the words that leave it, with their costs
// pushed towards its root in the log semiring. A word is put out as soon as it is the only one
// left, and the rest of it is shared with all that end alike and lead to the same state.
//
// `grammar` must be connected, and each of its output labels must be epsilon, as on back-off
// arcs, or have a pronunciation. The result is sorted by input and has no disambiguation symbols.
Transducer ComposeLexiconAndGrammar(const TokenLexicon& lexicon, const Transducer& grammar);

}  // namespace hearken
