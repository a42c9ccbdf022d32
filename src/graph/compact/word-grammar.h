#pragma once
#include <functional>
#include <string>
#include <vector>

#include "graph/fst/transducer.h"
#include "io/line-reader.h"
#include "text/symbol-table.h"

namespace hearken {

// The sentences that may be said, with their costs. It stands in for an n-gram model.
struct WordGrammar {
  SymbolTable words;    // Id 0 is <eps>.
  Transducer acceptor;  // Its output labels count; it may have epsilons and be ambiguous.
};

// One phrase on each line. An utterance is one of them, all equally likely, or is empty.
// `normalize`, if given, turns a line into its words.
WordGrammar ReadPhraseList(LineReader& reader,
                           const std::function<std::string(std::string_view)>& normalize = {});

// Any sequence of these words, at no cost.
WordGrammar MakeWordLoop(const std::vector<std::string>& words);

// A binary OpenFst file and the symbol table of its labels, by extended file names. The labels of
// #0, <s> and </s> count as epsilon, so a G.fst will do.
WordGrammar ReadWordAcceptor(const std::string& fst_name, const std::string& words_name);

}  // namespace hearken
