#pragma once
#include <string>

#include "base/options.h"
#include "graph/compact/compact-builder.h"
#include "graph/graph-directory.h"
#include "recognizer/graphs/pronouncer.h"

namespace hearken {

// The files are paths. At most one of lm, phrases and grammar is given.
struct GraphBuildOptions {
  std::string tokens;
  std::string blank;
  std::string sentencepiece;
  std::string language;
  std::string lexicon;
  std::string lm;
  std::string phrases;
  std::string grammar;
  std::string grammar_words;
  bool lexicon_free = false;
  bool optional_separator = false;
  int max_order = 0;
  std::string max_memory;
  bool export_tlg = false;

  void Register(Options& options);
  void Check() const;
  TokenList ReadTokens() const { return TokenList::Read({tokens, blank, sentencepiece, language}); }
};

// What a graph takes over from the one that it replaces, and from its model.
struct InheritedSettings {
  GraphSettings weights = {};
  std::optional<TextRules> rules = {};     // Those that the model was trained with.
  const Pronouncer* pronouncer = nullptr;  // Stands in for a lexicon.
  bool optional_separator = false;
};

// Writes a GraphDirectory, and logs what it found and what it left out.
void BuildGraphDirectory(const GraphBuildOptions& options, const std::string& directory);
void BuildGraphDirectory(const GraphBuildOptions& options, const TokenList& tokens,
                         const std::string& directory, const InheritedSettings& inherited);

// A model writes no separator between such words, though it has one for other scripts.
bool AreOftenUnspaced(const std::vector<std::string>& words);

// Brings the words of another ARPA file to a graph's, for rescoring.
Respell RespellFor(const GraphDirectory& graph, const std::string& lm);

}  // namespace hearken
