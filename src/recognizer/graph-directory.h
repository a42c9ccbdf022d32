#pragma once
#include <string>

#include "decoder/compact-graph.h"
#include "io/output.h"
#include "text/token-list.h"

namespace hearken {

// What graph.conf holds. A path scores its log-probability, plus lm_weight times the language
// model's, minus word_penalty for each word. Logarithms are natural.
struct GraphSettings {
  bool lexicon_free = false;  // The graph's words are tokens.
  float lm_weight = 0.5F;
  float word_penalty = 0;
  bool unknown_words = false;  // Words that the graph lacks may be spelled, at this further cost:
  float unknown_penalty = 2;

  static GraphSettings Read(const std::string& directory);
  void Write(const std::string& directory) const;
};

// What `hearken graph` writes. Threads may share it.
class GraphDirectory {
 public:
  explicit GraphDirectory(const std::string& directory);

  // Opens the output that Publish takes. An older graph in the directory is not yet touched.
  static Output OpenGraphFile(const std::string& directory);
  static void Publish(const std::string& directory, const GraphSettings& settings,
                      const TokenList& tokens, Output& graph_file);

  const GraphSettings& settings() const { return settings_; }
  const TokenList& tokens() const { return tokens_; }
  const CompactGraph& graph() const { return graph_; }

  // That of the graph's words.
  LetterCase FindLetterCase() const;

 private:
  CompactGraph graph_;
  GraphSettings settings_;
  TokenList tokens_;
};

}  // namespace hearken
