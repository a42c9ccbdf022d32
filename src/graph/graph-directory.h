#pragma once
#include <array>
#include <optional>
#include <string>

#include "graph/compact/compact-graph.h"
#include "io/output.h"
#include "lexicon/token-list.h"
#include "text/text-rules.h"

namespace hearken {

// What validation data has shown of an acoustic model. docs/methods.md has the formulas.
struct Calibration {
  // Of the logistic regression that gives a word's confidence; none if it has not been fitted.
  std::optional<std::array<float, 5>> confidence_weights = {};
  float speech_threshold = 0;  // For GateSpeech.
  float reject_threshold = 5;  // A closed grammar's sentence that fits worse is dropped.
};

// What graph.conf holds. A path scores its log-probability, plus lm_weight times the language
// model's, minus word_penalty for each word. Logarithms are natural.
struct GraphSettings {
  bool lexicon_free = false;  // The graph's words are tokens.
  float lm_weight = 0.5F;
  float word_penalty = 0;
  bool unknown_words = false;  // Words that the graph lacks may be spelled, at this further cost:
  float unknown_penalty = 2;
  std::string language = {};  // If it is known.
  Calibration calibration = {};
  bool free_loop = false;  // Any token may follow any other at no cost.

  static GraphSettings Read(const std::string& directory);
  void Write(const std::string& directory) const;
};

// The model directory whose graph this is or would be; empty if there is none.
std::string ModelOfGraph(const std::string& graph_directory);

// Whether tokens can spell a word with its punctuation or digits, so that no rule need change it.
bool SpellsAsTyped(const TokenList& tokens, std::string_view word, const std::string& language);

// What `hearken graph` writes. Threads may share it.
class GraphDirectory {
 public:
  explicit GraphDirectory(const std::string& directory);

  // Another graph of the same tokens, in memory. It has the text rules of `base`.
  GraphDirectory(const GraphDirectory& base, FileImage graph, GraphSettings settings);

  // Opens the output that Publish takes. An older graph in the directory is not yet touched.
  static Output OpenGraphFile(const std::string& directory);
  static void Publish(const std::string& directory, const GraphSettings& settings,
                      const TokenList& tokens, Output& graph_file);

  const std::string& directory() const { return directory_; }
  const GraphSettings& settings() const { return settings_; }
  const TokenList& tokens() const { return tokens_; }
  const CompactGraph& graph() const { return graph_; }

  // That of the graph's words.
  LetterCase FindLetterCase() const;

  // How typed text becomes this graph's words: by the rules that its model was trained with, or
  // else by the default ones, in its letter case and language. The graph must outlive them.
  TextRules FindRules() const;

  // The id of a word as it is, or else in lower or upper case.
  std::optional<int32_t> FindWord(std::string_view word, const std::string& language) const;

  // Whether it is a phrase list or a grammar, outside which much may be said, and not a language
  // model.
  bool IsClosed() const;

  // Whether --unknown-words can work.
  bool CanSpellUnknownWords() const;

 private:
  std::string directory_;
  CompactGraph graph_;
  GraphSettings settings_;
  TokenList tokens_;
};

}  // namespace hearken
