#include "model/lstm/topology.h"

#include <cmath>

namespace hearken {
namespace {

void CheckRange(std::string_view name, int value, int least, int most) {
  if (value >= least && value <= most) return;
  throw UsageError("--{} must be {}from {} to {}, not {}", name, least > 0 ? "given, and " : "",
                   least, most, value);
}

void Check(const TopologyOptions& options) {
  constexpr int kWidest = 1 << 20;
  constexpr int kDeepest = 1000;
  CheckRange("input-feat-dim", options.input_feat_dim, 1, kWidest);
  CheckRange("lstm-layer-num", options.lstm_layer_num, 1, kDeepest);
  CheckRange("lstm-cell-dim", options.lstm_cell_dim, 1, kWidest);
  CheckRange("target-num", options.target_num, 1, kWidest);
  CheckRange("input-dim", options.input_dim, 0, kWidest);
  CheckRange("projection-dim", options.projection_dim, 0, kWidest);
  if (options.param_range < 0 || options.max_grad < 0 ||
      !std::isfinite(options.param_range + options.max_grad + options.fgate_bias_init)) {
    throw UsageError(
        "--param-range and --max-grad must be at least 0, and they and --fgate-bias-init finite");
  }
  if (options.projection_dim > 0 && options.lstm_layer_num == 1) {
    throw UsageError("--projection-dim goes between LSTM layers, so it needs at least two");
  }
}

// As Eesen prints it: 50.0, not 50.
std::string Decimal(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

void TopologyOptions::Register(Options& options) {
  options.Add("input-feat-dim", &input_feat_dim, "Required: the dimension of the input features.");
  options.Add("lstm-layer-num", &lstm_layer_num, "Required: the number of LSTM layers.");
  options.Add("lstm-cell-dim", &lstm_cell_dim, "Required: LSTM cells in each layer and direction.");
  options.Add(
      "target-num", &target_num,
      "Required: the number of outputs, which is the number of units plus 1 for the blank.");
  options.Add("lstm-type", &lstm_type,
              "bi for bidirectional layers, or uni for unidirectional ones.");
  options.Add("param-range", &param_range,
              "The initial weights are drawn uniformly between minus this and this.");
  options.Add("max-grad", &max_grad,
              "Clip each element of a layer's gradient to this; 0 for no clipping.");
  options.Add("fgate-bias-init", &fgate_bias_init,
              "The initial bias of the forget gates; 0 leaves it random.");
  options.Add(
      "input-dim", &input_dim,
      "The output dimension of an affine layer before the first LSTM; 0 for no such layer.");
  options.Add(
      "projection-dim", &projection_dim,
      "The output dimension of an affine projection between each two LSTM layers; 0 for none.");
}

std::string MakePrototype(const TopologyOptions& options) {
  Check(options);
  const bool both_ways = options.lstm_type == LstmType::kBidirectional;
  const std::string range = Decimal(options.param_range);
  const std::string limit = Decimal(options.max_grad);
  std::string text = "<Nnet>\n";
  int dim = options.input_feat_dim;
  const auto add_affine = [&](int outputs) {
    text +=
        fmt::format("<AffineTransform> <InputDim> {} <OutputDim> {} <ParamRange> {} <MaxGrad> {}\n",
                    std::exchange(dim, outputs), outputs, range, limit);
  };
  for (int layer = 0; layer < options.lstm_layer_num; ++layer) {
    const int reduced = layer == 0 ? options.input_dim : options.projection_dim;
    if (reduced > 0) add_affine(reduced);
    const int outputs = (both_ways ? 2 : 1) * options.lstm_cell_dim;
    text += fmt::format(
        "<{}LstmParallel> <InputDim> {} <CellDim> {} <ParamRange> {} <LearnRateCoef> 1.0 "
        "<MaxGrad> {}{}\n",
        both_ways ? "Bi" : "", std::exchange(dim, outputs), outputs, range, limit,
        options.fgate_bias_init != 0 ? " <FgateBias> " + Decimal(options.fgate_bias_init) : "");
  }
  add_affine(options.target_num);
  return text + fmt::format("<Softmax> <InputDim> {0} <OutputDim> {0}\n</Nnet>\n", dim);
}

}  // namespace hearken
