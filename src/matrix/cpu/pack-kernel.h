#pragma once
#include <cstddef>

#include "matrix/precision.h"

// The packed operands of a product. Each covers one block of the depth, in 32-bit words: a float,
// or two 16-bit integers. Zeros pad the words to whole rounds.
//
//   A row of the left operand:    its words, then its scale.
//   A panel of the right operand: [words, panel_width], then a row of scales.
//
// The result is the sum of the words' products times both scales. fp32 has no scales.
namespace hearken::cpu {

inline constexpr int kRoundWords = 8;
inline constexpr int kMostWords = 320;  // A panel then fits the level 1 cache, or nearly.
inline constexpr int kPackedRowStride = kMostWords + 16;

struct PackKernel {
  int panel_width;
  int word_depth;  // The terms in a word.
  // Each has a source of [rows, depth] or [depth, cols]. Targets are aligned. Rows of floats may be
  // packed in place.
  void (*rows)(const float* source, ptrdiff_t stride, int rows, int depth, float* target);
  void (*panel)(const float* source, ptrdiff_t stride, int depth, int cols, float* target);
  // Plain floats on both sides; the source is [rows, cols].
  void (*transpose)(const float* source, ptrdiff_t stride, int rows, int cols, float* target,
                    ptrdiff_t target_stride);
};

// For the current SIMD target.
PackKernel GetPackKernel(Precision precision);

}  // namespace hearken::cpu
