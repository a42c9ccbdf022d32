#include "model/lstm/nnet-info.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/lstm/layer-header.h"

namespace hearken {
namespace {

// The kurtosis is the excess over a Gaussian's. Equal values have none, and no skewness.
std::string Moments(std::span<const float> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double variance = 0;
  double third = 0;
  double fourth = 0;
  for (const float value : values) {
    const double offset = value - mean;
    const double share = offset * offset / count;
    variance += share;
    third += share * offset;
    fourth += share * offset * offset;
  }
  const auto [least, most] = std::ranges::minmax(values);
  return fmt::format(
      "( min {:g}, max {:g}, mean {:g}, variance {:g}, skewness {:g}, kurtosis {:g} )", least, most,
      mean, variance, least < most ? third / std::pow(variance, 1.5) : 0,
      least < most ? fourth / (variance * variance) - 3 : 0);
}

std::string ArrayName(const LayerSpec& layer, size_t index) {
  if (!layer.is_lstm()) return index == 0 ? "linearity" : "bias";
  constexpr const char* kNames[] = {"wei_gifo_x", "wei_gifo_m", "bias",
                                    "phole_i_c",  "phole_f_c",  "phole_o_c"};
  const char* direction = index < std::size(kNames) ? "fw_" : "bw_";
  return fmt::format("{}_{}  ", kNames[index % std::size(kNames)],
                     layer.type == LayerType::kBiLstm ? direction : "");
}

}  // namespace

std::string DescribeModel(const InferenceNnet& nnet) {
  const Nnet model = nnet.ToNnet();
  std::string text =
      fmt::format("num-layers {}\ninput-dim {}\noutput-dim {}\nnumber-of-parameters {:g} millions",
                  model.layers.size(), model.input_dim(), model.output_dim(),
                  static_cast<double>(model.parameters.size()) / 1e6);
  const float* values = model.parameters.data();
  for (size_t i = 0; i < model.layers.size(); ++i) {
    const LayerSpec& layer = model.layers[i];
    text += fmt::format("\nlayer {} : {}, input-dim {}, output-dim {},", i + 1, LayerMarker(layer),
                        layer.input_dim, layer.output_dim);
    if (const auto [frames, look_ahead] = layer.chunking; frames > 0)
      text += fmt::format(" chunk-frames {}, look-ahead {},", frames, look_ahead);
    size_t index = 0;
    for (const ArrayShape& array : layer.Arrays()) {
      text += fmt::format("\n  {} {}", ArrayName(layer, index++), Moments({values, array.size()}));
      values += array.size();
    }
  }
  return nnet.is_quantized() ? text + "\nquantized int8" : text;
}

}  // namespace hearken
