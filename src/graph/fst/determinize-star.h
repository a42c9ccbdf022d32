#pragma once
#include "base/options.h"
#include "graph/fst/transducer.h"

namespace hearken {

// The tolerance for costs of OpenFst's and Kaldi's tools.
inline constexpr float kDefaultCostDelta = 1.0F / 1024;

struct DeterminizeStarOptions {
  bool use_log = false;
  float delta = kDefaultCostDelta;
  int max_states = -1;
  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Removes input epsilons and determinizes in one pass, as Kaldi's algorithm of this name does;
// OpenFst's Determinize would take epsilon for a symbol. Where one arc or
// final state has several labels to put out, a chain of arcs with epsilon inputs carries them.
// Throws Error if one input has two outputs.
Transducer DeterminizeStar(Transducer source, const DeterminizeStarOptions& options);

}  // namespace hearken
