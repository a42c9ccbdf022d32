#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "model/lstm/network.h"

namespace hearken {

// Eesen's rules, applied layer by layer with the model's <MaxGrad>.
UpdateSettings SgdSettings(float rate, float momentum);
UpdateSettings AdagradSettings(float rate, float momentum, float epsilon);
UpdateSettings RmsPropSettings(float rate, float momentum, float epsilon, float rho, float gain);

// AdamW for its `step`-th update, counted from 1.
UpdateSettings AdamWSettings(float rate, float weight_decay, int64_t step);

// Muon, with steps of the size that suits AdamW at that rate.
MuonSettings MuonSettingsFor(float rate, float weight_decay);

// What an update rule remembers from one batch to the next, shaped like the parameters. An empty
// vector stands for zeros.
struct OptimizerState {
  std::vector<float> velocity;
  std::vector<float> squares;
};

bool HasFiniteWeights(const Network& network);

class Optimizer {
 public:
  // Takes all its memory now, so that batches are planned around it.
  Optimizer(Network& network, UpdateRule rule, const OptimizerState& state, bool uses_muon = false);

  // Uses up the network's gradient. `by_layer` multiplies the rate by each <LearnRateCoef>.
  void Update(const UpdateSettings& settings, bool by_layer = true);

  // Muon for the LSTMs' matrices, and `rest` for all else. The optimiser must have `uses_muon`.
  void Update(const MuonSettings& muon, const UpdateSettings& rest);

  OptimizerState State() const;

  // Returns the network and itself to an earlier state, and discards the gradient.
  void Restore(std::span<const float> parameters, const OptimizerState& state);

 private:
  void Load(const OptimizerState& state, bool has_squares);

  void UpdatePart(int layer, size_t offset, size_t size, UpdateSettings settings, bool by_layer);

  Network& network_;
  DeviceBuffer velocity_;
  DeviceBuffer squares_;
  DeviceBuffer muon_workspace_;
};

}  // namespace hearken
