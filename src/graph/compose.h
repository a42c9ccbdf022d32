#pragma once
#include "graph/transducer.h"

namespace hearken {

// TLG from any T and L, by OpenFst: L and G are composed, determinized in the log semiring and
// minimized as an encoded acceptor, and T is composed with the result. T must put out L's
// disambiguation symbols. T and L must be sorted by output label and G by input label; the result
// is sorted by input label. Throws Error if L gives one string of tokens two strings of words.
Transducer ComposeDecodingGraph(const Transducer& tokens, const Transducer& lexicon,
                                const Transducer& grammar);

}  // namespace hearken
