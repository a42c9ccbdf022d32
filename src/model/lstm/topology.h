#pragma once
#include <string>
#include <string_view>

#include "base/options.h"

namespace hearken {

enum class LstmType { kBidirectional, kUnidirectional };
constexpr std::string_view EnumNames(LstmType) { return "bi uni"; }

// A stack of LSTMs under an affine layer and a softmax, as Eesen's recipes describe it.
struct TopologyOptions {
  int input_feat_dim = 0;
  int lstm_layer_num = 0;
  int lstm_cell_dim = 0;
  int target_num = 0;
  LstmType lstm_type = LstmType::kBidirectional;
  double param_range = 0.1;
  double max_grad = 50;
  double fgate_bias_init = 0;
  int input_dim = 0;
  int projection_dim = 0;

  void Register(Options& options);
};

// The text of its prototype. Throws UsageError.
std::string MakePrototype(const TopologyOptions& options);

}  // namespace hearken
