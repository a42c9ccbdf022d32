#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace hearken::int8 {

// Weights are packed in panels of kPanel outputs, as [depth / 4][kPanel][4], whatever the CPU.
inline constexpr int kPanel = 16;
// Kernels take the panels this many outputs at a time.
inline constexpr int kBlock = 4 * kPanel;

// sums(r, c) = offsets[c] + the sum over k of inputs(r, k) * weights(c, k), exactly, provided that
// inputs and weights keep to the limits of quantized-matrix.h.
struct Product {
  const int8_t* weights;
  const int32_t* offsets;
  const uint8_t* inputs;  // [rows, depth]
  int32_t* sums;          // [rows, width]
  int rows;
  int depth;              // A multiple of kRun.
  int width;              // A multiple of kBlock.
  bool backward = false;  // Start with the last weights, which may still be in the cache.
};

struct ProductKernel {
  std::string_view name;
  void (*multiply)(const Product& product);
  // While it works on one strip of weights, it prefetches the next.
  void (*multiply_cold)(const Product& product);
};

// Those that this CPU can run, best first.
std::vector<ProductKernel> AvailableProductKernels();

// The best that the current SIMD target allows.
ProductKernel GetProductKernel();

}  // namespace hearken::int8
