#pragma once
#include <cstdint>

namespace hearken::int8 {

// One frame's product. Output c is sums[c] * weight_scales[c] * input_scale.
struct ScaledSums {
  const int32_t* sums;
  const float* weight_scales;
  float input_scale;
};

// One frame of one direction of an LSTM. Sums and biases hold the four gates, and peepholes the
// three arrays, each `cells` long.
struct CellStep {
  int cells;  // A multiple of kPanel.
  ScaledSums projected;
  ScaledSums recurrent;
  const float* biases;
  const float* peepholes;
  float* state;   // Updated.
  float* hidden;  // Overwritten.
};

// The floating-point work on either side of a product. A NaN or infinity comes out as NaN.
struct ScaleKernel {
  // Scales values * col_scales to bytes, pads them to a whole run, and returns the size of a step.
  // `col_scales` is padded too.
  float (*quantize)(const float* values, const float* col_scales, int size, uint8_t* bytes);
  // All but `output` are padded to a multiple of kPanel.
  void (*dequantize)(const ScaledSums& sums, const float* biases, int size, float* output);
  // Its sigmoid and tanh are right to 2e-4.
  void (*step_cells)(const CellStep& step);
};

// For the current SIMD target.
ScaleKernel GetScaleKernel();

}  // namespace hearken::int8
