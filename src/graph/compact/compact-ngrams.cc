#include "graph/compact/compact-ngrams.h"

#include <cmath>
#include <deque>
#include <map>

#include "lm/ngram-scoring.h"

namespace hearken {
namespace {

constexpr int kMostOrder = 6;

// A search by breadth reaches each state first by its own history.
class Extractor {
 public:
  Extractor(const CompactGraph& graph, const Respell& respell)
      : graph_(graph),
        words_(graph.word_limit(), NgramModel::kMissing),
        reached_(graph.state_count()) {
    for (int32_t word = 1; word < graph.word_limit(); ++word) {
      const std::string name = graph.HasArcs(word) ? respell(graph.Word(word)) : "";
      if (!name.empty() && !IsReservedWord(name)) words_[word] = model_.AddWord(name);
    }
  }

  NgramModel Extract() && {
    uint32_t root = graph_.start();
    while (graph_.State(root).backoff != compact::kNoState) root = graph_.State(root).backoff;
    const int32_t start = model_.Add(NgramModel::kRoot, NgramModel::kStartWord);
    model_[start].log_probability = -99;
    reached_[root] = reached_[graph_.start()] = true;
    queue_ = {{root, NgramModel::kRoot}, {graph_.start(), start}};
    for (; !queue_.empty(); queue_.pop_front())
      AddFollowers(queue_.front().first, queue_.front().second);
    NormalizeBackoffs(model_);
    return std::move(model_);
  }

 private:
  struct Follower {
    double probability = 0;
    uint32_t target = compact::kNoState;
  };

  void Collect(uint32_t first, uint32_t count, double cost,
               std::map<int32_t, Follower>& followers) const {
    for (const compact::Arc& arc : graph_.Arcs(first, count)) {
      if (!arc.is_leaf()) {
        Collect(arc.target, arc.extent, cost + arc.cost, followers);
        continue;
      }
      uint32_t end = arc.cell();
      while (graph_.cells()[end] > 0) ++end;
      const int32_t word = -graph_.cells()[end];
      for (const compact::Spelling& spelling : graph_.Spellings(word)) {
        if (spelling.first_cell + spelling.length != end || words_[word] == NgramModel::kMissing)
          continue;
        const double probability = std::exp(spelling.cost - cost - arc.cost);
        Follower& follower = followers[words_[word]];
        if (probability > follower.probability) follower = {probability, arc.target};
      }
    }
  }

  void AddFollowers(uint32_t number, int32_t context) {
    const compact::State& state = graph_.State(number);
    std::map<int32_t, Follower> followers;
    Collect(state.first_arc, state.arc_count, 0, followers);
    const double end = std::exp(
        compact::SeparatorCost(graph_.separator(), graph_.separator_unit(), 0) - state.final_cost);
    if (end > 0) followers[NgramModel::kEndWord] = {end};
    for (int32_t word = NgramModel::kEndWord;
         context == NgramModel::kRoot && word < model_.words().size(); ++word) {
      followers.try_emplace(word, Follower{1.0 / model_.words().size()});
    }
    double sum = 0;
    for (const auto& [word, follower] : followers) sum += follower.probability;
    for (const auto& [word, follower] : followers) {
      const int32_t ngram = model_.Add(context, word);
      model_[ngram].log_probability =
          static_cast<float>(std::log10(follower.probability / std::max(sum, 1.0)));
      if (follower.target == compact::kNoState || reached_[follower.target] ||
          model_[ngram].order == kMostOrder)
        continue;
      reached_[follower.target] = true;
      queue_.emplace_back(follower.target, ngram);
    }
  }

  const CompactGraph& graph_;
  NgramModel model_;
  std::vector<int32_t> words_;  // The model's id for each of the graph's.
  std::vector<bool> reached_;
  std::deque<std::pair<uint32_t, int32_t>> queue_;  // States, with their histories.
};

}  // namespace

NgramModel ExtractNgrams(const CompactGraph& graph, const Respell& respell) {
  return Extractor(graph, respell).Extract();
}

}  // namespace hearken
