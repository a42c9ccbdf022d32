#include "graph/fst/lexicon-fst.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/fst/token-fst.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

struct OtherForm : std::exception {};

// Throws OtherForm unless the lexicon that it returns has all the paths of the FST and no others.
class LexiconFstParser {
 public:
  LexiconFstParser(const Transducer& fst, int32_t num_units, int32_t backoff_word)
      : fst_(fst), backoff_token_(DisambiguationToken(num_units, 0)), backoff_word_(backoff_word) {}

  TokenLexicon Parse() {
    Require(fst_.start() != Transducer::kNoState);
    loop_ = fst_.start();
    if (!IsFinal(loop_)) ParseOptionalSpace();
    Require(fst_.final_cost(loop_) == 0 &&
            std::ranges::is_sorted(fst_.arcs(loop_), {}, &Arc::output));
    for (const Arc& arc : fst_.arcs(loop_)) {
      if (arc != Arc{backoff_token_, backoff_word_, 0, loop_}) ParseEntry(arc);
    }
    return std::move(lexicon_);
  }

 private:
  static void Require(bool condition) {
    if (!condition) throw OtherForm();
  }

  bool IsFinal(int32_t state) const { return fst_.final_cost(state) != Transducer::kNever; }

  bool IsUnit(int32_t token) const { return token > kBlankToken && token < backoff_token_; }

  void ParseOptionalSpace() {
    const std::span<const Arc> arcs = fst_.arcs(fst_.start());
    Require(arcs.size() == 2);
    const auto [skip, take] = std::ranges::minmax(arcs, {}, &Arc::input);
    Require(skip.input == 0 && IsUnit(take.input));
    for (const Arc& arc : arcs) {
      Require(arc.output == 0 && std::abs(arc.cost - kSpaceChoiceCost) < 1e-5);
    }
    loop_ = skip.next;
    after_space_ = take.next;
    lexicon_.space_token = take.input;
    const std::span<const Arc> back = fst_.arcs(after_space_);
    Require(!IsFinal(after_space_) && back.size() == 1 && back[0].input > backoff_token_ &&
            back[0] == Arc{back[0].input, 0, 0, loop_});
  }

  bool IsBeforeSpace(int32_t state) const {
    const std::span<const Arc> arcs = fst_.arcs(state);
    return !IsFinal(state) && arcs.size() == 1 &&
           arcs[0] == Arc{lexicon_.space_token, 0, 0, after_space_};
  }

  static bool AreTwins(const Arc& a, const Arc& b) {
    return a.input == b.input && a.output == b.output && a.cost == b.cost;
  }

  // Where a space may follow, the last arc of an entry is there twice: one twin leads to the loop
  // state and the other to the space. Given either, looks for the other.
  bool HasTwin(int32_t state, const Arc& last) const {
    if (lexicon_.space_token == 0) return false;
    // The loop state has arcs for every word, in the order of the words.
    const std::span<const Arc> arcs = fst_.arcs(state);
    const auto by_word = [](const Arc& a, const Arc& b) { return a.output < b.output; };
    const auto [begin, end] = std::equal_range(arcs.begin(), arcs.end(), last, by_word);
    const auto is_twin = [&](const Arc& arc) {
      return AreTwins(arc, last) &&
             (last.next == loop_ ? IsBeforeSpace(arc.next) : arc.next == loop_);
    };
    return std::any_of(begin, end, is_twin);
  }

  void ParseEntry(const Arc& first) {
    if (IsBeforeSpace(first.next) && HasTwin(loop_, first)) return;
    Require(first.output > 0 && first.output != backoff_word_);
    tokens_.clear();
    float cost = 0;
    int32_t state = loop_;
    const Arc* arc = &first;
    for (int length = 0;; ++length) {
      Require(length <= kMaxPronunciationLength && arc->input > kBlankToken);
      if (IsUnit(arc->input)) tokens_.push_back(arc->input);
      cost += arc->cost;
      if (arc->next == loop_) break;
      state = arc->next;
      const std::span<const Arc> arcs = fst_.arcs(state);
      Require(arcs.size() == 1 || (arcs.size() == 2 && AreTwins(arcs[0], arcs[1])));
      arc = arcs.back().next == loop_ ? &arcs.back() : &arcs.front();
      Require(arc->output == 0 && !IsFinal(state));
      Require(arcs.size() == 1 || (arc->next == loop_ && HasTwin(state, *arc)));
    }
    Require(!tokens_.empty() && std::isfinite(cost));
    lexicon_.entries.Add(first.output, cost, tokens_);
    lexicon_.space_may_follow.push_back(HasTwin(state, *arc));
  }

  const Transducer& fst_;
  const int32_t backoff_token_;
  const int32_t backoff_word_;
  int32_t loop_ = Transducer::kNoState;
  int32_t after_space_ = Transducer::kNoState;
  std::vector<int32_t> tokens_;
  TokenLexicon lexicon_;
};

}  // namespace

Disambiguation Disambiguate(const Pronunciations& entries) {
  Disambiguation result{.numbers = std::vector<int32_t>(entries.size())};
  // In dictionary order, whatever equals or extends an entry comes directly after it.
  const std::vector<int32_t> order = entries.SortedByUnits();
  for (size_t i = 0; i < order.size(); ++i) {
    const std::span<const int32_t> units = entries.units[order[i]];
    int32_t& number = result.numbers[order[i]];
    if (i > 0 && std::ranges::equal(units, entries.units[order[i - 1]])) {
      number = result.numbers[order[i - 1]] + 1;
    } else if (i + 1 < order.size() &&
               std::ranges::mismatch(units, entries.units[order[i + 1]]).in1 == units.end()) {
      number = 1;
    }
    result.space_number = std::max(result.space_number, number + 1);
  }
  return result;
}

Transducer MakeLexiconLoop(const Pronunciations& entries, const OptionalToken& optional,
                           int32_t backoff_token, int32_t backoff_word) {
  Transducer fst;
  fst.SetStart(fst.AddStates(1));
  const auto skip = static_cast<float>(-std::log(1 - optional.probability));
  const auto take = static_cast<float>(-std::log(optional.probability));
  int32_t loop = fst.start();
  int32_t before_optional = Transducer::kNoState;
  if (optional.token != 0) {
    loop = fst.AddStates(1);
    const int32_t after = optional.disambiguator == 0
                              ? loop
                              : fst.AddState(std::array{Arc{optional.disambiguator, 0, 0, loop}});
    before_optional = fst.AddState(std::array{Arc{optional.token, 0, 0, after}});
    fst.SetArcs(fst.start(),
                std::array{Arc{0, 0, skip, loop}, Arc{optional.token, 0, take, after}});
  }

  std::vector<Arc> loop_arcs;
  std::vector<Arc> arcs;
  for (int entry = 0; entry < entries.size(); ++entry) {
    // From the end backwards, so that each state is complete when it is added.
    const std::span<const int32_t> tokens = entries.units[entry];
    arcs = {{tokens.back(), 0, 0, loop}};
    if (optional.token != 0 && tokens.back() != optional.token) {
      arcs = {{tokens.back(), 0, skip, loop}, {tokens.back(), 0, take, before_optional}};
    }
    for (auto token = tokens.rbegin() + 1; token != tokens.rend(); ++token) {
      arcs = {{*token, 0, 0, fst.AddState(arcs)}};
    }
    for (const Arc& arc : arcs) {
      loop_arcs.push_back(
          {arc.input, entries.words[entry], arc.cost + entries.costs[entry], arc.next});
    }
  }
  if (backoff_token != 0) loop_arcs.push_back({backoff_token, backoff_word, 0, loop});
  fst.SetArcs(loop, loop_arcs);
  fst.SetFinalCost(loop, 0);
  return fst;
}

Transducer MakeLexiconFst(const Lexicon& lexicon, const Disambiguation& disambiguation,
                          int32_t space_unit) {
  const auto symbol = [&](int32_t k) { return DisambiguationToken(lexicon.units.size(), k); };
  Pronunciations entries;
  std::vector<int32_t> tokens;
  for (int entry = 0; entry < lexicon.entries.size(); ++entry) {
    tokens.clear();
    for (const int32_t unit : lexicon.entries.units[entry]) tokens.push_back(UnitToken(unit));
    if (const int32_t number = disambiguation.numbers[entry]) tokens.push_back(symbol(number));
    entries.Add(lexicon.entries.words[entry], lexicon.entries.costs[entry], tokens);
  }
  const OptionalToken space{.token = space_unit == 0 ? 0 : UnitToken(space_unit),
                            .disambiguator = symbol(disambiguation.space_number)};
  Transducer fst = MakeLexiconLoop(entries, space, symbol(0), lexicon.words.id_limit());
  fst.SortArcs(&Arc::output);
  return fst;
}

std::optional<TokenLexicon> ParseLexiconFst(const Transducer& fst, int32_t num_units,
                                            int32_t backoff_word) {
  try {
    return LexiconFstParser(fst, num_units, backoff_word).Parse();
  } catch (const OtherForm&) {
    return std::nullopt;
  }
}

}  // namespace hearken
