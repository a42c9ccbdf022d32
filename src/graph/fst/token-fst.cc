#include "graph/fst/token-fst.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/pair-map.h"
#include "base/strings.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

void AddDisambiguationLoops(int32_t state, int32_t num_units, int32_t count,
                            std::vector<Arc>& arcs) {
  for (int32_t number = 0; number < count; ++number) {
    arcs.push_back({0, DisambiguationToken(num_units, number), 0, state});
  }
}

// State u means that the last frame was unit u, and state 0 that it was a blank.
Transducer MakeExactTokenFst(int32_t num_units, int32_t num_disambiguation_symbols) {
  Transducer fst;
  std::vector<Arc> arcs;
  for (int32_t state = 0; state <= num_units; ++state) {
    arcs.assign(1, {kBlankToken, 0, 0, 0});
    for (int32_t unit = 1; unit <= num_units; ++unit) {
      arcs.push_back({UnitToken(unit), unit == state ? 0 : UnitToken(unit), 0, unit});
    }
    AddDisambiguationLoops(state, num_units, num_disambiguation_symbols, arcs);
    fst.AddState(arcs, 0);
  }
  return fst;
}

Transducer MakeEesenTokenFst(int32_t num_units, int32_t num_disambiguation_symbols) {
  enum : int32_t { kStart, kBeforeUnit, kAfterUnit };
  Transducer fst;
  std::vector<Arc> arcs{{0, 0, 0, kBeforeUnit}};
  AddDisambiguationLoops(kStart, num_units, num_disambiguation_symbols, arcs);
  fst.AddState(arcs, 0);
  arcs = {{kBlankToken, 0, 0, kBeforeUnit}};
  for (int32_t unit = 1; unit <= num_units; ++unit) {
    arcs.push_back({UnitToken(unit), UnitToken(unit), 0, kAfterUnit + unit});
  }
  fst.AddState(arcs);
  arcs = {{0, 0, 0, kStart}, {kBlankToken, 0, 0, kAfterUnit}};
  fst.AddState(arcs);
  for (int32_t unit = 1; unit <= num_units; ++unit) {
    arcs = {{0, 0, 0, kAfterUnit}, {UnitToken(unit), 0, 0, kAfterUnit + unit}};
    fst.AddState(arcs);
  }
  return fst;
}

// The states of the frame-level graph. Each is a state of the unit graph and a mode: the token
// of the last frame, negated if an epsilon arc has been taken since. A negated mode allows no
// blank and no repeat, so epsilon arcs are taken only just before the next unit or the end;
// otherwise one path would appear once for each frame at which it could take them.
//
// States are numbered in the order of the unit graph's, which keeps neighbours close in memory.
class FrameStates {
 public:
  explicit FrameStates(const Transducer& units) : offsets_(units.num_states() + 1) {
    const std::vector<std::pair<int32_t, int32_t>> pairs = FindPairs(units);
    for (const auto& [state, mode] : pairs) ++offsets_[state];
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    modes_.resize(pairs.size());
    for (const auto& [state, mode] : pairs) modes_[--offsets_[state]] = mode;
    for (int32_t state = 0; state < units.num_states(); ++state) {
      std::sort(modes_.data() + offsets_[state], modes_.data() + offsets_[state + 1]);
    }
  }

  static int32_t AfterEpsilon(int32_t mode) { return -std::abs(mode); }

  size_t size() const { return modes_.size(); }

  std::span<const int32_t> Modes(int32_t state) const {
    return {modes_.data() + offsets_[state], modes_.data() + offsets_[state + 1]};
  }

  int32_t Find(int32_t state, int32_t mode) const {
    return static_cast<int32_t>(&*std::ranges::lower_bound(Modes(state), mode) - modes_.data());
  }

 private:
  // Every (state, mode) that can be reached, once.
  static std::vector<std::pair<int32_t, int32_t>> FindPairs(const Transducer& units) {
    std::vector<std::pair<int32_t, int32_t>> pairs;
    // Most states are entered by a single unit, and never need the hash table.
    std::vector<int32_t> first_unit(units.num_states());
    PairMap others;
    const auto add_other = [&](int32_t state, int32_t mode) {
      const auto id = static_cast<int32_t>(pairs.size());
      if (others.Insert(state, mode, id) == id) pairs.emplace_back(state, mode);
    };

    pairs.emplace_back(units.start(), kBlankToken);
    for (int32_t state = 0; state < units.num_states(); ++state) {
      for (const Arc& arc : units.arcs(state)) {
        if (arc.input == 0 || arc.input == first_unit[arc.next]) continue;
        if (first_unit[arc.next] != 0) {
          add_other(arc.next, arc.input);
          continue;
        }
        first_unit[arc.next] = arc.input;
        pairs.emplace_back(arc.next, arc.input);
        if (arc.next != units.start()) pairs.emplace_back(arc.next, kBlankToken);
      }
    }
    for (size_t done = 0; done < pairs.size(); ++done) {
      const auto [state, mode] = pairs[done];
      for (const Arc& arc : units.arcs(state)) {
        if (arc.input != 0) break;
        add_other(arc.next, AfterEpsilon(mode));
      }
    }
    return pairs;
  }

  std::vector<size_t> offsets_;  // Where each state's modes start.
  std::vector<int32_t> modes_;
};

}  // namespace

void TokenOptions::Register(Options& options) {
  options.Add("token-fst", &rules,
              "The form of T: exact needs a blank between two equal units, as CTC does; eesen is "
              "Eesen's T, which does not.");
}

Transducer MakeTokenFst(int32_t num_units, int32_t num_disambiguation_symbols, TokenRules rules) {
  Transducer fst = rules == TokenRules::kExactCtc
                       ? MakeExactTokenFst(num_units, num_disambiguation_symbols)
                       : MakeEesenTokenFst(num_units, num_disambiguation_symbols);
  fst.SetStart(0);
  fst.SortArcs(&Arc::output);
  return fst;
}

Transducer ApplyCtcRules(const Transducer& units) {
  const FrameStates states(units);
  Transducer frames;
  frames.AddStates(states.size());
  frames.SetStart(states.Find(units.start(), kBlankToken));
  size_t most_arcs = 0;
  for (int32_t state = 0; state < units.num_states(); ++state) {
    most_arcs += states.Modes(state).size() * (units.arcs(state).size() + 2);
  }
  frames.ReserveArcs(most_arcs);

  std::vector<Arc> unit_arcs;  // Those of one state, which all its modes share.
  std::vector<Arc> arcs;
  for (int32_t state = 0, id = 0; state < units.num_states(); ++state) {
    unit_arcs.clear();
    for (const Arc& arc : units.arcs(state)) {
      if (arc.input == 0) continue;
      unit_arcs.push_back({arc.input, arc.output, arc.cost, states.Find(arc.next, arc.input)});
    }
    const auto epsilon_arcs = units.arcs(state).first(units.arcs(state).size() - unit_arcs.size());

    for (const int32_t mode : states.Modes(state)) {
      arcs.clear();
      for (const Arc& arc : epsilon_arcs) {
        const int32_t next = states.Find(arc.next, FrameStates::AfterEpsilon(mode));
        arcs.push_back({0, arc.output, arc.cost, next});
      }
      if (mode > 0) arcs.push_back({kBlankToken, 0, 0, states.Find(state, kBlankToken)});
      // The last frame's unit cannot start again; it can only go on.
      const int32_t last = std::abs(mode);
      for (const Arc& arc : unit_arcs) {
        if (arc.input < last) arcs.push_back(arc);
      }
      if (mode > kBlankToken) arcs.push_back({last, 0, 0, id});
      for (const Arc& arc : unit_arcs) {
        if (arc.input > last) arcs.push_back(arc);
      }
      frames.SetArcs(id, arcs);
      frames.SetFinalCost(id++, units.final_cost(state));
    }
  }
  return frames;
}

}  // namespace hearken
