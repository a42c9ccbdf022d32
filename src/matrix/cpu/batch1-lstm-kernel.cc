#include "matrix/cpu/batch1-lstm-kernel.h"

#include <algorithm>
#include <cstddef>

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/batch1-lstm-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/gate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

constexpr int kWidth = 4 * kLanes;

// Appends the four gates' weights from cell k to the vector of cells that starts at `first`.
float* AppendWeights(const float* weights, int cells, int first, int k, float* packed) {
  for (int n = 0; n < kWidth; ++n) {
    const size_t cell = first + n % kLanes;
    const size_t size = cells;
    *packed++ = cell < size ? weights[(n / kLanes * size + cell) * size + k] : 0;
  }
  return packed;
}

// In the very order of their use, which the processor's prefetcher follows.
void Pack(const float* weights, int cells, float* packed) {
  const int last = (cells - 1) / kLanes * kLanes;
  float* falling = packed + Batch1WeightsSize(cells, kLanes) / 2;
  for (int first = 0; first <= last; first += kLanes) {
    for (int k = 0; k < std::min(first + kLanes, cells); ++k) {
      packed = AppendWeights(weights, cells, first, k, packed);
    }
  }
  for (int first = last; first >= 0; first -= kLanes) {
    for (int k = cells - 1; k >= first; --k) {
      falling = AppendWeights(weights, cells, first, k, falling);
    }
  }
}

template <bool kRising, typename Lanes>
HWY_INLINE void StepCells(const GateRow& row, const float*& weights, const float* previous,
                          float* carried, Lanes at) {
  constexpr int kStep = kRising ? 1 : -1;
  const ptrdiff_t end = std::min(at.cell + kLanes, at.cells);
  carried += 4 * at.cell;
  Vector now[4];
  Vector next[4];
#pragma GCC unroll 4
  for (int gate = 0; gate < 4; ++gate) {
    now[gate] = LoadAll(carried + gate * kLanes);
    next[gate] = Splat(0);
  }
  // The cells that were made last come last, which gives their gates time to finish.
  ptrdiff_t k = kRising ? 0 : at.cells - 1;
#pragma GCC unroll 8
  for (; k != (kRising ? at.cell : end - 1); k += kStep, weights += kWidth) {
    const Vector before = Splat(previous[k]);
    const Vector made = Splat(row.hidden[k]);
#pragma GCC unroll 4
    for (int gate = 0; gate < 4; ++gate) {
      Vector weight = LoadAll(weights + gate * kLanes);
      Pin(weight);
      now[gate] = hn::MulAdd(weight, before, now[gate]);
      next[gate] = hn::MulAdd(weight, made, next[gate]);
    }
  }
  for (; k != (kRising ? end : at.cell - 1); k += kStep, weights += kWidth) {
#pragma GCC unroll 4
    for (int gate = 0; gate < 4; ++gate) {
      const Vector weight = LoadAll(weights + gate * kLanes);
      now[gate] = hn::MulAdd(weight, Splat(previous[k]), now[gate]);
    }
  }
#pragma GCC unroll 4
  for (int gate = 0; gate < 4; ++gate) {
    StoreAll(next[gate], carried + gate * kLanes);
    at.Store(hn::Add(now[gate], at.Load(row.gates, gate)), row.gates, gate);
  }
  UpdateCells(row, at);
  Emit(row, at);
}

void Step(const GateRow& args, const float* packed, const float* previous, float* carried,
          bool rising) {
  const GateRow row = args;
  const int whole = row.cells / kLanes * kLanes;
  const Lanes<false> rest{row.cells, whole};
  if (rising) {
    for (int cell = 0; cell < whole; cell += kLanes) {
      StepCells<true>(row, packed, previous, carried, Lanes<true>{row.cells, cell});
    }
    if (whole < row.cells) StepCells<true>(row, packed, previous, carried, rest);
  } else {
    packed += Batch1WeightsSize(row.cells, kLanes) / 2;
    if (whole < row.cells) StepCells<false>(row, packed, previous, carried, rest);
    for (int cell = whole - kLanes; cell >= 0; cell -= kLanes) {
      StepCells<false>(row, packed, previous, carried, Lanes<true>{row.cells, cell});
    }
  }
}

}  // namespace

Batch1LstmKernel MakeBatch1LstmKernel() { return {kLanes, Pack, Step}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

Batch1LstmKernel GetBatch1LstmKernel() { return HEARKEN_DISPATCH(MakeBatch1LstmKernel)(); }

}  // namespace hearken::cpu
#endif
