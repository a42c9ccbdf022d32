#pragma once
#include <string>
#include <vector>

#include "graph/fst/grammar-fst.h"
#include "graph/fst/lang.h"
#include "graph/fst/transducer.h"
#include "lm/ngram-model.h"

namespace hearken {

struct DecodingGraph {
  Transducer grammar;  // G, with #0 on its back-off arcs.
  Transducer tlg;
  std::vector<std::string> words_without_pronunciation;  // Of the language model.
  SymbolTable vocabulary;                                // The words that TLG can put out.
};

// TLG from any T and L, by Eesen's steps: L and G are composed, determinized in the log semiring
// and minimized, and T is composed with the result. T must put out L's disambiguation symbols. The
// result is sorted by input label. Throws Error if L reads one string of tokens in two ways.
Transducer ComposeDecodingGraph(const Transducer& tokens, const Transducer& lexicon,
                                const Transducer& grammar);

// Builds G and TLG for the words that the lexicon and the model share. Throws Error if the graph
// would hold no word.
DecodingGraph MakeDecodingGraph(const Lang& lang, const NgramModel& model);

// Logs the words that only the model has, and those that only the lexicon has.
void ReportVocabulary(const Lang& lang, const NgramModel& model, const DecodingGraph& graph);

// Logs the share of the running words of a data directory's `text` that the graph lacks.
void ReportCoverage(const DecodingGraph& graph, const std::string& text_name);

// Writes words.txt, G.fst and, last, TLG.fst, and logs the graph's size.
void WriteGraphDirectory(const Lang& lang, const DecodingGraph& graph,
                         const std::string& directory);

}  // namespace hearken
