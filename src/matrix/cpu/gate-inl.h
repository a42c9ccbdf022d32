// An LSTM's gates for one vector of cells. Included once for each Highway target.
#if defined(HEARKEN_MATRIX_CPU_GATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARKEN_MATRIX_CPU_GATE_INL_H
#undef HEARKEN_MATRIX_CPU_GATE_INL_H
#else
#define HEARKEN_MATRIX_CPU_GATE_INL_H
#endif

#include <cstddef>

#include "matrix/cpu/gate-kernel.h"
#include "matrix/cpu/math-inl.h"
#include "matrix/cpu/memory.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {

enum Gate { kCandidate, kInput, kForget, kOutput };

// One vector of cells within a row's arrays. Only the last may be partial.
template <bool kWhole>
struct Lanes {
  HWY_INLINE Vector Load(const float* array, int run = 0) const {
    const float* from = array + run * cells + cell;
    return kWhole ? LoadAll(from) : LoadUpTo(from, cells - cell);
  }
  HWY_INLINE void Store(Vector value, float* array, int run = 0) const {
    float* to = array + run * cells + cell;
    kWhole ? StoreAll(value, to) : StoreUpTo(value, to, cells - cell);
  }
  HWY_INLINE void Prefetch(const float* array, int runs = 1) const {
#pragma GCC unroll 4
    for (int n = 0; n < runs * kLanes; n += kLineFloats) {
      __builtin_prefetch(array + runs * cell + n, 0, 2);
    }
  }

  ptrdiff_t cells;
  ptrdiff_t cell;
};

template <typename Lanes>
HWY_INLINE void UpdateCells(const GateRow& row, Lanes at) {
  at.Prefetch(row.gates + row.reserve_ahead, 2);
  const Vector previous = LoadAll(row.state + at.cell);
  const Vector g = Tanh(at.Load(row.gates, kCandidate));
  const Vector i =
      Sigmoid(hn::MulAdd(at.Load(row.peepholes, 0), previous, at.Load(row.gates, kInput)));
  const Vector f =
      Sigmoid(hn::MulAdd(at.Load(row.peepholes, 1), previous, at.Load(row.gates, kForget)));
  Vector update = hn::Mul(i, g);
  if (row.dropout == CellDropout::kUpdate) update = hn::Mul(update, at.Load(row.mask));
  Vector cell = hn::MulAdd(f, previous, update);
  if (row.dropout == CellDropout::kState) cell = hn::Mul(cell, at.Load(row.mask));
  StoreAll(cell, row.state + at.cell);
  if (row.saved_cells != nullptr) {
    at.Prefetch(row.saved_cells + row.reserve_ahead);
    at.Store(g, row.gates, kCandidate);
    at.Store(i, row.gates, kInput);
    at.Store(f, row.gates, kForget);
    at.Store(cell, row.saved_cells);
  }
}

template <typename Lanes>
HWY_INLINE void Emit(const GateRow& row, Lanes at) {
  at.Prefetch(row.gates + row.reserve_ahead + 2 * at.cells, 2);
  at.Prefetch(row.hidden + row.output_ahead);
  const Vector cell = LoadAll(row.state + at.cell);
  const Vector o =
      Sigmoid(hn::MulAdd(at.Load(row.peepholes, 2), cell, at.Load(row.gates, kOutput)));
  if (row.saved_cells != nullptr) at.Store(o, row.gates, kOutput);
  at.Store(hn::Mul(o, Tanh(cell)), row.hidden);
}

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
