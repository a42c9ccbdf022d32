#include "graph/compact/word-grammar.h"

#include <cmath>

#include "base/error.h"
#include "base/pair-map.h"
#include "base/strings.h"
#include "text/words.h"

namespace hearken {

WordGrammar ReadPhraseList(LineReader& reader,
                           const std::function<std::string(std::string_view)>& normalize) {
  struct Node {
    int32_t parent = 0;
    int32_t word = 0;
    bool is_end = false;
    double phrases = 0;  // That begin with its words.
    std::vector<Transducer::Arc> arcs = {};
  };
  WordGrammar grammar;
  grammar.words.Add(kEpsilonSymbol);
  std::vector<Node> nodes{{.is_end = true}};
  PairMap children;
  while (reader.Next()) {
    int32_t node = 0;
    const std::string phrase = normalize ? normalize(reader.line()) : std::string(reader.line());
    for (const std::string_view name : SplitText(phrase)) {
      if (IsReservedWord(name)) {
        throw Error("{}: {} cannot be a word; remove it", reader.Where(), name);
      }
      const int32_t word = grammar.words.Add(name);
      const int32_t child = children.Insert(node, word, static_cast<int32_t>(nodes.size()));
      if (child == std::ssize(nodes)) nodes.push_back({node, word});
      node = child;
    }
    nodes[node].is_end = true;
  }
  if (nodes.size() == 1) throw Error("{} has no phrases; put one on each line", reader.name());

  for (Node& node : nodes) node.phrases = node.is_end ? 1 : 0;
  for (size_t i = nodes.size() - 1; i > 0; --i) nodes[nodes[i].parent].phrases += nodes[i].phrases;
  for (int32_t i = 1; i < std::ssize(nodes); ++i) {
    const Node& node = nodes[i];
    Node& parent = nodes[node.parent];
    const auto cost = static_cast<float>(std::log(parent.phrases / node.phrases));
    parent.arcs.push_back({node.word, node.word, cost, i});
  }
  for (const Node& node : nodes) {
    grammar.acceptor.AddState(
        node.arcs, node.is_end ? static_cast<float>(std::log(node.phrases)) : Transducer::kNever);
  }
  grammar.acceptor.SetStart(0);
  return grammar;
}

WordGrammar MakeWordLoop(const std::vector<std::string>& words) {
  WordGrammar grammar;
  grammar.words.Add(kEpsilonSymbol);
  for (const std::string& word : words) grammar.words.Add(word);
  std::vector<Transducer::Arc> arcs;
  for (int32_t word = 1; word < grammar.words.size(); ++word) arcs.push_back({word, word, 0, 0});
  grammar.acceptor.SetStart(grammar.acceptor.AddState(arcs, 0));
  return grammar;
}

}  // namespace hearken
