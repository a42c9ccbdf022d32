#include "lattice/determinize.h"

#include <algorithm>
#include <bit>
#include <queue>
#include <tuple>

#include "base/error.h"
#include "base/sequence-index.h"

// Pruning on slacks (see lattice.h) cannot lose the best path to rounding, whatever the size of
// the costs.
//
// An output state is a subset of input states, each with the costs and tokens that are still owed
// on the way to it. Arcs are made in order of the slack of the best path through them, and each
// new state is at once continued to the end. So the result is a whole lattice between any two
// steps, and stopping early only narrows the beam.

namespace hearken {
namespace {

struct Costs {
  double graph = 0;
  double acoustic = 0;
  double slack = 0;

  Costs operator-(const Costs& other) const {
    return {graph - other.graph, acoustic - other.acoustic, slack - other.slack};
  }
  Costs Plus(const LatticeWeight& weight, double more_slack) const {
    return {graph + weight.graph, acoustic + weight.acoustic, slack + more_slack};
  }
};

// A member of a subset.
struct Element {
  int32_t state;
  uint32_t token_count;
  size_t first_token;
  Costs owed;
};

// An input arc with a word, out of an element.
struct Move {
  int32_t word;
  uint32_t arc;
  size_t element;
};

// An output arc that is still to be made, from the moves that share its word.
struct Task {
  double slack;  // Of the best whole path through it.
  int32_t source;
  uint32_t move_count;
  size_t first_move;

  bool operator>(const Task& other) const {
    return std::tie(slack, first_move) > std::tie(other.slack, other.first_move);
  }
};

// The best way found to an input state while following arcs that have no word.
struct Visit {
  Costs costs;
  const LatticeArc* arc;  // The last one taken; null at the start state.
  const Element* origin;  // Set if that arc is the move itself.
};

class Determinizer {
 public:
  Determinizer(const Lattice& input, const DeterminizeOptions& options,
               const WordBoundaries* boundaries)
      : input_(input),
        options_(options),
        boundaries_(boundaries),
        beam_(std::min<double>(options.beam, std::numeric_limits<float>::max())),
        offsets_(ArcOffsets(input)),
        visits_(input.finals.size()),
        pending_(input.finals.size() / 64 + 1) {}

  Determinized Run() {
    if (!Prepare()) return {{}, options_.beam, false};
    Offer(input_.start, {{}, nullptr, nullptr});
    Close();
    // No arc precedes the start state, so its elements owe everything.
    Pursue(AddState(Intern({}, 0), 0));
    while (!tasks_.empty() && (options_.max_mem <= 0 || Bytes() <= options_.max_mem)) {
      const Task task = tasks_.top();
      tasks_.pop();
      Pursue(task);
    }
    SortArcsBySource(output_);
    HEARKEN_CHECK(SortTopologically(output_));
    const bool narrowed = !tasks_.empty();
    return {std::move(output_), narrowed ? static_cast<float>(tasks_.top().slack) : options_.beam,
            narrowed};
  }

 private:
  // False if the input has no path.
  bool Prepare() {
    std::optional<Slacks> slacks = ComputeSlacks(input_, options_.acoustic_scale);
    if (!slacks) return false;
    arc_slacks_ = std::move(slacks->arcs);
    exit_slacks_ = final_slacks_ = std::move(slacks->finals);
    for (size_t i = 0; i < input_.arcs.size(); ++i) {
      double& exit_slack = exit_slacks_[input_.arcs[i].source];
      if (input_.arcs[i].word != 0) exit_slack = std::min(exit_slack, arc_slacks_[i]);
    }
    return true;
  }

  int64_t Bytes() const {
    return static_cast<int64_t>(
        subsets_.bytes() + elements_.size() * sizeof(Element) + moves_.size() * sizeof(Move) +
        tasks_.size() * sizeof(Task) + output_.finals.size() * sizeof(LatticeWeight) +
        output_.arcs.size() * sizeof(LatticeArc) + output_.tokens.size() * sizeof(int32_t));
  }

  // Makes the task's arc, and the best way on from it for as long as that leads to new states.
  void Pursue(std::optional<Task> task) {
    while (task) task = AddArc(*task);
  }

  std::optional<Task> AddArc(const Task& task) {
    const std::span<const Move> moves(&moves_[task.first_move], task.move_count);
    const double least = LeastSlack(moves);
    for (const Move& move : moves) {
      const Element& element = elements_[move.element];
      const LatticeArc& arc = input_.arcs[move.arc];
      Costs costs = element.owed.Plus(arc.weight, arc_slacks_[move.arc]);
      costs.slack -= least;
      if (costs.slack <= beam_) Offer(arc.target, {costs, &arc, &element});
    }
    Close();

    // The arc pays the best element's costs, and the tokens on which all agree.
    const Costs paid =
        std::min_element(subset_.begin(), subset_.end(), [](const Element& a, const Element& b) {
          return a.owed.slack < b.owed.slack;
        })->owed;
    std::span<const int32_t> shared = SubsetTokens(subset_[0]);
    for (const Element& element : subset_) {
      const std::span<const int32_t> own = SubsetTokens(element);
      shared = {shared.begin(),
                std::mismatch(shared.begin(), shared.end(), own.begin(), own.end()).first};
    }
    const int32_t target = Intern(paid, shared.size());
    output_.arcs.push_back({task.source, target, moves[0].word,
                            output_.MakeWeight(paid.graph, paid.acoustic, shared)});
    return target < output_.state_count() ? std::nullopt : AddState(target, task.slack);
  }

  double LeastSlack(std::span<const Move> moves) const {
    double least = kInfiniteCost;
    for (const Move& move : moves) {
      least = std::min(least, elements_[move.element].owed.slack + arc_slacks_[move.arc]);
    }
    return least;
  }

  void Offer(int32_t state, const Visit& visit) {
    uint64_t& bits = pending_[state / 64];
    const uint64_t bit = uint64_t{1} << state % 64;
    if ((bits & bit) == 0) {
      bits |= bit;
      first_pending_ = pending_count_++ == 0 ? state : std::min(first_pending_, state);
    } else if (visit.costs.slack >= visits_[state].costs.slack) {
      return;
    }
    visits_[state] = visit;
  }

  // Follows arcs with no word from the offered states, in topological order. Fills subset_ with
  // the states from which a word or the end is within the beam. Allowing for the slack already
  // spent would make subsets smaller but less often equal, and the output twice as large.
  void Close() {
    subset_.clear();
    subset_tokens_.clear();
    for (size_t block = first_pending_ / 64; pending_count_ > 0; --pending_count_) {
      while (pending_[block] == 0) ++block;
      const auto state = static_cast<int32_t>(block * 64 + std::countr_zero(pending_[block]));
      pending_[block] &= pending_[block] - 1;
      const Costs costs = visits_[state].costs;
      if (costs.slack + exit_slacks_[state] <= beam_) AddElement(state);
      for (uint32_t i = offsets_[state]; i < offsets_[state + 1]; ++i) {
        const LatticeArc& arc = input_.arcs[i];
        if (arc.word != 0 || costs.slack + arc_slacks_[i] > beam_) continue;
        Offer(arc.target, {costs.Plus(arc.weight, arc_slacks_[i]), &arc, nullptr});
      }
    }
  }

  // Gathers the element's tokens from last to first.
  void AddElement(int32_t state) {
    const size_t first = subset_tokens_.size();
    const auto prepend = [&](std::span<const int32_t> tokens) {
      for (size_t i = tokens.size(); i-- > 0;) subset_tokens_.push_back(tokens[i]);
    };
    std::optional<size_t> boundary;  // How many tokens follow the last one.
    for (const Visit* visit = &visits_[state]; visit->arc != nullptr;
         visit = &visits_[visit->arc->source]) {
      if (boundaries_ != nullptr && !boundary && boundaries_->between_words[visit->arc->target]) {
        boundary = subset_tokens_.size() - first;
      }
      prepend(input_.Tokens(visit->arc->weight));
      if (visit->origin != nullptr) {
        if (boundaries_ != nullptr) MarkEndOfWord(first, boundary);
        prepend(OwedTokens(*visit->origin));
        break;
      }
    }
    std::reverse(subset_tokens_.begin() + first, subset_tokens_.end());
    subset_.push_back(
        {state, static_cast<uint32_t>(subset_tokens_.size() - first), first, visits_[state].costs});
  }

  // From `first` on, subset_tokens_ leads back from the next word's label to this word's. The
  // word ends with its last unit before the boundary; if none is known, before the last space, or
  // else before the next label.
  void MarkEndOfWord(size_t first, std::optional<size_t> boundary) {
    const auto begin = subset_tokens_.begin() + first;
    const auto end = subset_tokens_.end();
    auto from = boundary ? begin + *boundary : std::find(begin, end, boundaries_->space_token);
    if (!boundary && from == end) from = begin;
    const auto is_unit = [&](int32_t token) { return !boundaries_->IsGap(token); };
    subset_tokens_.insert(std::find_if(from, end, is_unit), kEndOfWord);
  }

  // The tokens of an element lie in subset_tokens_ before Intern, and in its spelling after.
  std::span<const int32_t> SubsetTokens(const Element& element) const {
    return std::span(subset_tokens_).subspan(element.first_token, element.token_count);
  }
  std::span<const int32_t> OwedTokens(const Element& element) const {
    return subsets_.values().subspan(element.first_token, element.token_count);
  }

  // Takes what was paid out of subset_, and returns the output state that stands for the rest.
  int32_t Intern(const Costs& paid, size_t paid_tokens) {
    spelling_.clear();
    for (Element& element : subset_) {
      const std::span<const int32_t> tokens = SubsetTokens(element).subspan(paid_tokens);
      element.owed = element.owed - paid;
      spelling_.insert(spelling_.end(), {element.state, static_cast<int32_t>(tokens.size()),
                                         SpellCost(element.owed.graph, options_.delta),
                                         SpellCost(element.owed.acoustic, options_.delta)});
      element.first_token = subsets_.values().size() + spelling_.size();
      element.token_count = static_cast<uint32_t>(tokens.size());
      spelling_.insert(spelling_.end(), tokens.begin(), tokens.end());
    }
    return subsets_.Insert(spelling_);
  }

  // Makes the state for a new subset_, reached with `slack`, and queues its arcs. Returns the one
  // that adds no slack, unless the best path ends here.
  std::optional<Task> AddState(int32_t state, double slack) {
    HEARKEN_CHECK(state == output_.AddState());
    const double budget = beam_ - slack;
    bool continued = SetFinal(state, budget) == 0;
    const size_t first_move = moves_.size();
    for (const Element& element : subset_) {
      for (uint32_t i = offsets_[element.state]; i < offsets_[element.state + 1]; ++i) {
        if (input_.arcs[i].word == 0 || element.owed.slack + arc_slacks_[i] > budget) continue;
        moves_.push_back({input_.arcs[i].word, i, elements_.size()});
      }
      elements_.push_back(element);
    }
    std::sort(moves_.begin() + first_move, moves_.end(), [](const Move& a, const Move& b) {
      return std::tie(a.word, a.arc) < std::tie(b.word, b.arc);
    });

    std::optional<Task> best;
    for (size_t first = first_move, end = first; first < moves_.size(); first = end) {
      while (end < moves_.size() && moves_[end].word == moves_[first].word) ++end;
      const double least = LeastSlack({&moves_[first], end - first});
      const Task task{std::min(slack + least, beam_), state, static_cast<uint32_t>(end - first),
                      first};
      if (least == 0 && !continued) {
        best = task;
        continued = true;
      } else {
        tasks_.push(task);
      }
    }
    return best;
  }

  // Returns the slack of ending at the state.
  double SetFinal(int32_t state, double budget) {
    const auto slack = [&](const Element& e) { return e.owed.slack + final_slacks_[e.state]; };
    const Element& best =
        *std::min_element(subset_.begin(), subset_.end(),
                          [&](const Element& a, const Element& b) { return slack(a) < slack(b); });
    if (slack(best) <= budget) {
      const LatticeWeight& weight = input_.finals[best.state];
      const Costs costs = best.owed.Plus(weight, 0);
      std::vector<int32_t> tokens(OwedTokens(best).begin(), OwedTokens(best).end());
      tokens.insert(tokens.end(), input_.Tokens(weight).begin(), input_.Tokens(weight).end());
      output_.finals[state] = output_.MakeWeight(costs.graph, costs.acoustic, tokens);
    }
    return slack(best);
  }

  const Lattice& input_;
  const DeterminizeOptions& options_;
  const WordBoundaries* boundaries_;  // May be null.
  double beam_;                       // Finite, so that no impossible arc is within it.
  std::vector<uint32_t> offsets_;
  std::vector<double> arc_slacks_;
  std::vector<double> final_slacks_;
  std::vector<double> exit_slacks_;  // The least among a state's final weight and word arcs.

  Lattice output_;
  SequenceIndex subsets_;  // Numbered as the output states are.
  std::vector<Element> elements_;
  std::vector<Move> moves_;
  std::priority_queue<Task, std::vector<Task>, std::greater<>> tasks_;

  // Scratch for one arc.
  std::vector<Visit> visits_;      // By input state.
  std::vector<uint64_t> pending_;  // A bit for each state that was offered but not yet followed.
  int32_t first_pending_ = 0;
  int32_t pending_count_ = 0;
  std::vector<Element> subset_;
  std::vector<int32_t> subset_tokens_;
  std::vector<int32_t> spelling_;
};

}  // namespace

Determinized Determinize(const Lattice& lattice, const DeterminizeOptions& options,
                         const WordBoundaries* boundaries) {
  HEARKEN_CHECK(options.beam >= 0 && options.delta > 0);
  return Determinizer(lattice, options, boundaries).Run();
}

}  // namespace hearken
