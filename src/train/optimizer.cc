#include "train/optimizer.h"

#include <cmath>

namespace hearken {

UpdateSettings SgdSettings(float rate, float momentum) {
  return {.rule = UpdateRule::kSgd, .rate = rate, .momentum = momentum};
}

UpdateSettings AdagradSettings(float rate, float momentum, float epsilon) {
  return {.rule = UpdateRule::kAdagrad, .rate = rate, .momentum = momentum, .epsilon = epsilon};
}

UpdateSettings RmsPropSettings(float rate, float momentum, float epsilon, float rho, float gain) {
  return {.rule = UpdateRule::kRmsProp,
          .rate = rate,
          .momentum = momentum,
          .square_decay = rho,
          .square_gain = gain,
          .epsilon = epsilon};
}

UpdateSettings AdamWSettings(float rate, float weight_decay, int64_t step) {
  constexpr double kBeta1 = 0.9;
  constexpr double kBeta2 = 0.98;
  constexpr double kEpsilon = 1e-8;
  const double root = std::sqrt(1 - std::pow(kBeta2, step));
  return {.rule = UpdateRule::kAdamW,
          .rate = static_cast<float>(rate * root / (1 - std::pow(kBeta1, step))),
          .momentum = kBeta1,
          .square_decay = kBeta2,
          .square_gain = 1 - kBeta2,
          .epsilon = static_cast<float>(kEpsilon * root),
          .shrink = 1 - rate * weight_decay};
}

bool HasFiniteWeights(const Network& network) {
  return std::isfinite(network.backend().SumOfSquares(network.parameters()));
}

Optimizer::Optimizer(Network& network, UpdateRule rule, const OptimizerState& state)
    : network_(network), velocity_(network.backend()), squares_(network.backend()) {
  Load(state, rule != UpdateRule::kSgd);
}

void Optimizer::Restore(std::span<const float> parameters, const OptimizerState& state) {
  Backend& backend = network_.backend();
  backend.Upload({parameters.data(), 1, static_cast<int>(parameters.size())},
                 network_.MutableParameters());
  backend.Fill(network_.gradient(), 0);
  Load(state, !squares_.view().empty());
}

void Optimizer::Load(const OptimizerState& state, bool has_squares) {
  const auto start = [size = network_.gradient().cols()](DeviceBuffer& buffer,
                                                         const std::vector<float>& values) {
    values.empty() ? buffer.Zeros(1, size) : buffer.Assign(values);
  };
  start(velocity_, state.velocity);
  if (has_squares) start(squares_, state.squares);
}

void Optimizer::Update(const UpdateSettings& settings, bool by_layer) {
  const DeviceView weights = network_.MutableParameters();
  const bool has_squares = settings.rule != UpdateRule::kSgd;

  for (int layer = 0; layer < std::ssize(network_.specs()); ++layer) {
    const LayerSpec& spec = network_.specs()[layer];
    UpdateSettings own = settings;
    if (by_layer) {
      own.rate *= spec.learn_rate_coef;
      own.shrink = 1 - (1 - own.shrink) * spec.learn_rate_coef;
    }
    // AdamW's caller clips the whole norm instead.
    if (settings.rule != UpdateRule::kAdamW) own.limit = spec.max_grad;
    const auto part = [&](DeviceView row) { return network_.PartOf(layer, row); };
    network_.backend().Update({own, part(weights), part(network_.gradient()),
                               part(velocity_.view()),
                               has_squares ? part(squares_.view()) : DeviceView()});
  }
}

OptimizerState Optimizer::State() const { return {velocity_.ToVector(), squares_.ToVector()}; }

}  // namespace hearken
