#include "lattice/oracle.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/error.h"

namespace hearken {
namespace {

struct Score {
  static constexpr int32_t kUnreached = std::numeric_limits<int32_t>::max();

  int32_t errors = kUnreached;
  double cost = 0;

  bool operator<(const Score& other) const {
    return std::tie(errors, cost) < std::tie(other.errors, other.cost);
  }
};

// The last step to a state and a prefix of the reference: twice the arc's index, plus 1 if the arc
// is paired with the prefix's last word; or kDeletion of that word.
using Step = uint32_t;
constexpr Step kDeletion = std::numeric_limits<Step>::max();

// Edit distance between a lattice and a word sequence, a state at a time.
class OracleSearch {
 public:
  OracleSearch(const Lattice& lattice, std::span<const int32_t> reference,
               std::span<const int32_t> wildcards)
      : lattice_(lattice),
        wildcards_(wildcards),
        scores_(lattice.state_count()),
        steps_(lattice.state_count()) {
    for (const int32_t word : reference) {
      if (Counts(word)) reference_.push_back(word);
    }
  }

  // Returns the final state of the best path.
  int32_t Run() {
    const std::vector<uint32_t> offsets = ArcOffsets(lattice_);
    Offer(lattice_.start, 0, {0, 0}, kDeletion);
    Score best;
    int32_t best_state = -1;
    for (int32_t state = lattice_.start; state < lattice_.state_count(); ++state) {
      std::vector<Score>& row = scores_[state];
      if (row.empty()) continue;
      // The start has its first cell and any other state has all, so each cell is reached.
      for (size_t i = 1; i < row.size(); ++i) {
        Offer(state, i, {row[i - 1].errors + 1, row[i - 1].cost}, kDeletion);
      }
      for (uint32_t arc = offsets[state]; arc < offsets[state + 1]; ++arc) Follow(arc, row);
      const LatticeWeight& weight = lattice_.finals[state];
      const Score ended{row.back().errors, row.back().cost + weight.Cost(1)};
      if (weight.possible() && ended < best) std::tie(best, best_state) = std::pair(ended, state);
      row = std::vector<Score>();
    }
    HEARKEN_CHECK(best_state >= 0);
    return best_state;
  }

  OraclePath TraceBack(int32_t final_state) const {
    OraclePath oracle;
    oracle.reference_length = std::ssize(reference_);
    std::vector<const LatticeArc*> arcs;
    size_t prefix = reference_.size();
    for (int32_t state = final_state; state != lattice_.start || prefix > 0;) {
      const Step step = steps_[state][prefix];
      if (step == kDeletion) {
        ++oracle.deletions;
        --prefix;
        continue;
      }
      const LatticeArc& arc = lattice_.arcs[step / 2];
      if (step % 2 == 1) {
        --prefix;
        if (arc.word != reference_[prefix]) ++oracle.substitutions;
      } else if (Counts(arc.word)) {
        ++oracle.insertions;
      }
      arcs.push_back(&arc);
      state = arc.source;
    }

    std::ranges::reverse(arcs);
    Lattice& path = oracle.path;
    const auto copy = [&](const LatticeWeight& weight) {
      return path.MakeWeight(weight.graph, weight.acoustic, lattice_.Tokens(weight));
    };
    path.AddState();
    for (const LatticeArc* arc : arcs) {
      const int32_t target = path.AddState();
      path.arcs.push_back({target - 1, target, arc->word, copy(arc->weight)});
      if (Counts(arc->word)) oracle.words.push_back(arc->word);
    }
    path.finals.back() = copy(lattice_.finals[final_state]);
    return oracle;
  }

 private:
  bool Counts(int32_t word) const {
    return word != 0 && !std::ranges::binary_search(wildcards_, word);
  }

  void Offer(int32_t state, size_t prefix, const Score& score, Step step) {
    if (scores_[state].empty()) {
      scores_[state].resize(reference_.size() + 1);
      steps_[state].resize(reference_.size() + 1);
    }
    if (!(score < scores_[state][prefix])) return;
    scores_[state][prefix] = score;
    steps_[state][prefix] = step;
  }

  void Follow(uint32_t index, const std::vector<Score>& row) {
    const LatticeArc& arc = lattice_.arcs[index];
    if (!arc.weight.possible()) return;
    const bool counts = Counts(arc.word);
    for (size_t i = 0; i < row.size(); ++i) {
      const double cost = row[i].cost + arc.weight.Cost(1);
      Offer(arc.target, i, {row[i].errors + (counts ? 1 : 0), cost}, 2 * index);
      if (!counts || i == reference_.size()) continue;
      Offer(arc.target, i + 1, {row[i].errors + (arc.word == reference_[i] ? 0 : 1), cost},
            2 * index + 1);
    }
  }

  const Lattice& lattice_;
  std::span<const int32_t> wildcards_;
  std::vector<int32_t> reference_;
  // Both are [state][prefix]. A state's scores are freed once its arcs have been followed.
  std::vector<std::vector<Score>> scores_;
  std::vector<std::vector<Step>> steps_;
};

}  // namespace

OraclePath FindOraclePath(const Lattice& lattice, std::span<const int32_t> reference,
                          std::span<const int32_t> wildcards) {
  OracleSearch search(lattice, reference, wildcards);
  return search.TraceBack(search.Run());
}

}  // namespace hearken
