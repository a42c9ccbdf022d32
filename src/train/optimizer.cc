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

MuonSettings MuonSettingsFor(float rate, float weight_decay) {
  constexpr float kRootMeanSquare = 0.4F;  // Of a step, over the rate.
  return {.rate = kRootMeanSquare * rate, .momentum = 0.95F, .shrink = 1 - rate * weight_decay};
}

bool HasFiniteWeights(const Network& network) {
  return std::isfinite(network.backend().SumOfSquares(network.parameters()));
}

Optimizer::Optimizer(Network& network, UpdateRule rule, const OptimizerState& state, bool uses_muon)
    : network_(network),
      velocity_(network.backend()),
      squares_(network.backend()),
      muon_workspace_(network.backend()) {
  Load(state, rule != UpdateRule::kSgd);
  for (const LayerSpec& spec : network.specs()) {
    if (uses_muon && spec.is_lstm())
      muon_workspace_.Resize(MuonArgs::WorkspaceRows(spec.lstm_shape()),
                             MuonArgs::WorkspaceCols(spec.lstm_shape()));
  }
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

void Optimizer::UpdatePart(int layer, size_t offset, size_t size, UpdateSettings settings,
                           bool by_layer) {
  const LayerSpec& spec = network_.specs()[layer];
  if (by_layer) {
    settings.rate *= spec.learn_rate_coef;
    settings.shrink = 1 - (1 - settings.shrink) * spec.learn_rate_coef;
  }
  // AdamW's caller clips the whole norm instead.
  if (settings.rule != UpdateRule::kAdamW) settings.limit = spec.max_grad;
  const auto part = [&](DeviceView row) {
    return network_.PartOf(layer, row).Cols(static_cast<int>(offset), static_cast<int>(size));
  };
  network_.backend().Update(
      {settings, part(network_.MutableParameters()), part(network_.gradient()),
       part(velocity_.view()),
       settings.rule != UpdateRule::kSgd ? part(squares_.view()) : DeviceView()});
}

void Optimizer::Update(const UpdateSettings& settings, bool by_layer) {
  for (int layer = 0; layer < std::ssize(network_.specs()); ++layer)
    UpdatePart(layer, 0, network_.specs()[layer].ParameterCount(), settings, by_layer);
}

void Optimizer::Update(const MuonSettings& muon, const UpdateSettings& rest) {
  for (int layer = 0; layer < std::ssize(network_.specs()); ++layer) {
    const LayerSpec& spec = network_.specs()[layer];
    if (!spec.is_lstm()) {
      UpdatePart(layer, 0, spec.ParameterCount(), rest, true);
      continue;
    }
    const LstmShape shape = spec.lstm_shape();
    MuonSettings own = muon;
    // Each row of an orthogonal matrix has a length of 1.
    own.rate *= spec.learn_rate_coef * std::sqrt(static_cast<float>(shape.inputs + shape.cells));
    own.shrink = 1 - (1 - own.shrink) * spec.learn_rate_coef;
    own.gradient_scale = rest.gradient_scale;
    network_.backend().MuonUpdate(
        {own, shape, network_.PartOf(layer, network_.MutableParameters()),
         network_.PartOf(layer, network_.gradient()), network_.PartOf(layer, velocity_.view()),
         muon_workspace_.Resize(MuonArgs::WorkspaceRows(shape), MuonArgs::WorkspaceCols(shape))});
    for (int direction = 0; direction < shape.directions; ++direction) {
      UpdatePart(layer, direction * shape.direction_size() + shape.bias_offset(),
                 shape.direction_size() - shape.bias_offset(), rest, true);
    }
  }
}

OptimizerState Optimizer::State() const { return {velocity_.ToVector(), squares_.ToVector()}; }

}  // namespace hearken
