#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/sequence-index.h"
#include "lattice/determinize.h"

namespace hearken {
namespace {

constexpr int32_t kEnd = -1;

// Costs and tokens that are not yet stored in a lattice.
struct Load {
  double graph = 0;
  double acoustic = 0;
  std::vector<int32_t> tokens;
};

// An arc, or the final weight if the target is kEnd.
struct Choice {
  int32_t word;
  int32_t target;
  Load load;
};

// The costs of the best choice, and if they may move, the tokens with which all begin.
Load TakeSharedLoad(double acoustic_scale, bool move_tokens, std::vector<Choice>& choices) {
  const auto cheaper = [&](const Choice& a, const Choice& b) {
    return a.load.graph + acoustic_scale * a.load.acoustic <
           b.load.graph + acoustic_scale * b.load.acoustic;
  };
  Load shared = std::min_element(choices.begin(), choices.end(), cheaper)->load;
  std::vector<int32_t>& tokens = shared.tokens;
  if (!move_tokens) tokens.clear();
  for (const Choice& choice : choices) {
    const std::vector<int32_t>& own = choice.load.tokens;
    tokens.erase(std::mismatch(tokens.begin(), tokens.end(), own.begin(), own.end()).first,
                 tokens.end());
  }
  for (auto& [word, target, load] : choices) {
    load.graph -= shared.graph;
    load.acoustic -= shared.acoustic;
    load.tokens.erase(load.tokens.begin(), load.tokens.begin() + std::ssize(tokens));
  }
  return shared;
}

std::vector<int32_t> Spell(const std::vector<Choice>& choices, float delta) {
  std::vector<int32_t> spelling;
  for (const auto& [word, target, load] : choices) {
    spelling.insert(spelling.end(),
                    {word, target, SpellCost(load.graph, delta), SpellCost(load.acoustic, delta),
                     static_cast<int32_t>(load.tokens.size())});
    spelling.insert(spelling.end(), load.tokens.begin(), load.tokens.end());
  }
  return spelling;
}

void AddState(const std::vector<Choice>& choices, Lattice& lattice) {
  const int32_t state = lattice.AddState();
  for (const auto& [word, target, load] : choices) {
    const LatticeWeight weight = lattice.MakeWeight(load.graph, load.acoustic, load.tokens);
    if (target == kEnd) {
      lattice.finals[state] = weight;
    } else {
      lattice.arcs.push_back({state, target, word, weight});
    }
  }
}

}  // namespace

Lattice Minimize(const Lattice& lattice, const DeterminizeOptions& options, bool move_tokens) {
  const std::vector<uint32_t> offsets = ArcOffsets(lattice);
  std::vector<int32_t> arcs_to_come(lattice.finals.size());
  for (const LatticeArc& arc : lattice.arcs) ++arcs_to_come[arc.target];

  Lattice output;
  SequenceIndex futures;  // Numbered as the output states are.
  std::vector<int32_t> merged(lattice.finals.size());
  std::vector<Load> pushed(lattice.finals.size());  // What each state passes to the arcs into it.
  const auto join = [&](const LatticeWeight& weight, const Load& rest) {
    const std::span<const int32_t> tokens = lattice.Tokens(weight);
    Load load{weight.graph + rest.graph, weight.acoustic + rest.acoustic,
              std::vector<int32_t>(tokens.begin(), tokens.end())};
    load.tokens.insert(load.tokens.end(), rest.tokens.begin(), rest.tokens.end());
    return load;
  };
  for (int32_t state = lattice.state_count() - 1; state >= 0; --state) {
    std::vector<Choice> choices;
    if (lattice.finals[state].possible()) {
      choices.push_back({0, kEnd, join(lattice.finals[state], {})});
    }
    for (uint32_t i = offsets[state]; i < offsets[state + 1]; ++i) {
      const LatticeArc& arc = lattice.arcs[i];
      choices.push_back({arc.word, merged[arc.target], join(arc.weight, pushed[arc.target])});
      if (--arcs_to_come[arc.target] == 0) pushed[arc.target] = {};
    }
    HEARKEN_CHECK(!choices.empty());
    std::sort(choices.begin(), choices.end(), [](const Choice& a, const Choice& b) {
      return std::tie(a.word, a.load.tokens, a.target) < std::tie(b.word, b.load.tokens, b.target);
    });
    if (state != lattice.start) {
      pushed[state] = TakeSharedLoad(options.acoustic_scale, move_tokens, choices);
    }
    merged[state] = futures.Insert(Spell(choices, options.delta));
    if (merged[state] == output.state_count()) AddState(choices, output);
    if (state == lattice.start) output.start = merged[state];
  }
  HEARKEN_CHECK(SortTopologically(output));
  return output;
}

}  // namespace hearken
