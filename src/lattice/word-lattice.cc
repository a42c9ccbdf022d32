#include "lattice/word-lattice.h"

#include <algorithm>

#include "base/error.h"
#include "base/sequence-index.h"

namespace hearken {
namespace {

int64_t Bytes(const Lattice& lattice) {
  return static_cast<int64_t>(lattice.finals.size() * sizeof(LatticeWeight) +
                              lattice.arcs.size() * sizeof(LatticeArc) +
                              lattice.tokens.size() * sizeof(int32_t));
}

// Cuts the arcs of a lattice whose tokens have a kEndOfWord for each word. An output state is an
// input state with the words and tokens that were read on the way to it but are not yet written.
class WordAligner {
 public:
  WordAligner(const Lattice& input, const WordBoundaries& boundaries)
      : input_(input), boundaries_(boundaries), offsets_(ArcOffsets(input)) {}

  std::optional<Lattice> Run(int64_t most_bytes) {
    Intern(input_.start, {}, {});
    for (int32_t state = 0; state < output_.state_count(); ++state) {
      if (Bytes(output_) + static_cast<int64_t>(index_.bytes()) > most_bytes) return std::nullopt;
      Expand(state);
    }
    SortArcsBySource(output_);
    HEARKEN_CHECK(SortTopologically(output_));
    return std::move(output_);
  }

 private:
  using Span = std::span<const int32_t>;

  // In place of an input state.
  static constexpr int32_t kPastTheEnd = -1;
  static constexpr int32_t kAfterGap = -2;  // Its "word" is the output state before the gap.

  int32_t Intern(int32_t input_state, Span words, Span tokens) {
    spelling_ = {input_state, static_cast<int32_t>(words.size())};
    spelling_.insert(spelling_.end(), words.begin(), words.end());
    spelling_.insert(spelling_.end(), tokens.begin(), tokens.end());
    const int32_t state = index_.Insert(spelling_);
    if (state == output_.state_count()) output_.AddState();
    return state;
  }

  void Expand(int32_t state) {
    const Span spelling = index_[state];
    const int32_t input_state = spelling[0];
    if (input_state == kAfterGap) return;
    words_.assign(spelling.begin() + 2, spelling.begin() + 2 + spelling[1]);
    tokens_.assign(spelling.begin() + 2 + spelling[1], spelling.end());
    if (input_state == kPastTheEnd || HasWholeWord()) return Advance(state, input_state, {});

    const size_t word_count = words_.size();
    const size_t token_count = tokens_.size();
    const auto read = [&](int32_t word, const LatticeWeight& weight, int32_t input_target) {
      words_.resize(word_count);
      if (word != 0) words_.push_back(word);
      tokens_.resize(token_count);
      tokens_.insert(tokens_.end(), input_.Tokens(weight).begin(), input_.Tokens(weight).end());
      Advance(state, input_target, weight);
    };
    for (uint32_t i = offsets_[input_state]; i < offsets_[input_state + 1]; ++i) {
      read(input_.arcs[i].word, input_.arcs[i].weight, input_.arcs[i].target);
    }
    if (input_.finals[input_state].possible()) read(0, input_.finals[input_state], kPastTheEnd);
  }

  bool HasWholeWord() const {
    return !words_.empty() &&
           std::find(tokens_.begin(), tokens_.end(), kEndOfWord) != tokens_.end();
  }

  // Writes `costs`, with the first word if that is whole, and leaves the rest to the next state.
  void Advance(int32_t source, int32_t input_target, const LatticeWeight& costs) {
    const auto weight = [&](Span tokens) {
      return output_.MakeWeight(costs.graph, costs.acoustic, tokens);
    };
    if (!HasWholeWord()) {
      if (input_target == kPastTheEnd) {
        HEARKEN_CHECK(words_.empty());
        const int32_t last = CrossGap(source, tokens_);
        output_.finals[last] = weight({});
      } else {
        output_.arcs.push_back({source, Intern(input_target, words_, tokens_), 0, weight({})});
      }
      return;
    }
    const auto is_gap = [&](int32_t token) { return boundaries_.IsGap(token); };
    const auto mark = std::find(tokens_.begin(), tokens_.end(), kEndOfWord);
    const auto begin = std::find_if_not(tokens_.begin(), mark, is_gap);
    auto end = mark;
    while (end != begin && is_gap(end[-1])) --end;
    rest_.assign(end, mark);
    rest_.insert(rest_.end(), mark + 1, tokens_.end());

    const int32_t before_word = CrossGap(source, {tokens_.begin(), begin});
    const int32_t target = Intern(input_target, Span(words_).subspan(1), rest_);
    output_.arcs.push_back({before_word, target, words_[0], weight({begin, end})});
  }

  // The words that follow one gap share its arc.
  int32_t CrossGap(int32_t source, Span gap) {
    if (gap.empty()) return source;
    const int32_t new_state = output_.state_count();
    const int32_t target = Intern(kAfterGap, {&source, 1}, gap);
    if (target == new_state)
      output_.arcs.push_back({source, target, 0, output_.MakeWeight(0, 0, gap)});
    return target;
  }

  const Lattice& input_;
  const WordBoundaries& boundaries_;
  const std::vector<uint32_t> offsets_;
  Lattice output_;
  SequenceIndex index_;  // Numbered as the output states are.

  // What is read but not written, on the way along one arc.
  std::vector<int32_t> words_;
  std::vector<int32_t> tokens_;

  std::vector<int32_t> rest_;
  std::vector<int32_t> spelling_;
};

}  // namespace

std::optional<Determinized> DeterminizeAndAlign(const Lattice& lattice,
                                                const DeterminizeOptions& options,
                                                const WordBoundaries& boundaries) {
  Determinized result = Determinize(lattice, options, &boundaries);
  if (result.lattice.state_count() == 0) return result;
  // A lattice that has just filled max_mem must still get room for the usual growth.
  constexpr int64_t kUsualGrowth = 8;
  constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();
  const int64_t most_bytes = options.max_mem <= 0
                                 ? kUnlimited
                                 : std::max(options.max_mem, kUsualGrowth * Bytes(result.lattice));
  std::optional<Lattice> aligned = WordAligner(result.lattice, boundaries).Run(most_bytes);
  if (!aligned) return std::nullopt;
  result.lattice = std::move(*aligned);
  return result;
}

}  // namespace hearken
