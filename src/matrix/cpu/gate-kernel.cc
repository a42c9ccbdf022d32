#include "matrix/cpu/gate-kernel.h"

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/gate-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/gate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

// Two sweeps, because one vector's whole chain of exponentials is too long for the processor to
// overlap with the next one's.
void Forward(const GateRow& args) {
  const GateRow row = args;
  const int whole = row.cells / kLanes * kLanes;
  for (int cell = 0; cell < whole; cell += kLanes) UpdateCells(row, Lanes<true>{row.cells, cell});
  if (whole < row.cells) UpdateCells(row, Lanes<false>{row.cells, whole});
  for (int cell = 0; cell < whole; cell += kLanes) Emit(row, Lanes<true>{row.cells, cell});
  if (whole < row.cells) Emit(row, Lanes<false>{row.cells, whole});
}

template <typename Lanes>
HWY_INLINE void Differentiate(const GateRow& row, const GateGradientRow& gradient, Lanes at) {
  at.Prefetch(row.gates + row.reserve_ahead, 4);
  at.Prefetch(row.saved_cells + 2 * row.reserve_ahead);
  at.Prefetch(gradient.output_grad + row.output_ahead);
  at.Prefetch(row.hidden + row.output_ahead);
  const Vector cell = at.Load(row.saved_cells);
  const Vector squashed = Tanh(cell);
  const Vector o = at.Load(row.gates, kOutput);
  at.Store(hn::Mul(o, squashed), row.hidden);

  const Vector d_hidden =
      hn::Add(at.Load(gradient.output_grad), LoadAll(gradient.recurrent_grad + at.cell));
  const Vector d_o = hn::Mul(hn::Mul(d_hidden, squashed), SigmoidSlope(o));
  Vector d_cell = hn::MulAdd(d_o, at.Load(row.peepholes, 2), LoadAll(row.state + at.cell));
  d_cell = hn::MulAdd(hn::Mul(d_hidden, o), TanhSlope(squashed), d_cell);
  Vector d_update = d_cell;
  if (row.dropout != CellDropout::kNone) d_update = hn::Mul(d_cell, at.Load(row.mask));
  if (row.dropout == CellDropout::kState) d_cell = d_update;
  const Vector g = at.Load(row.gates, kCandidate);
  const Vector i = at.Load(row.gates, kInput);
  const Vector f = at.Load(row.gates, kForget);
  const Vector previous = at.Load(gradient.previous_cells);
  const Vector d_g = hn::Mul(hn::Mul(d_update, i), TanhSlope(g));
  const Vector d_i = hn::Mul(hn::Mul(d_update, g), SigmoidSlope(i));
  const Vector d_f = hn::Mul(hn::Mul(d_cell, previous), SigmoidSlope(f));
  const Vector by_peepholes =
      hn::MulAdd(d_i, at.Load(row.peepholes, 0), hn::Mul(d_f, at.Load(row.peepholes, 1)));
  StoreAll(hn::MulAdd(d_cell, f, by_peepholes), row.state + at.cell);

  float* const sums = gradient.sums + 7 * at.cell;
  const Vector grads[] = {d_g, d_i, d_f, d_o};
#pragma GCC unroll 4
  for (int n = 0; n < 4; ++n) {
    at.Store(grads[n], row.gates, n);
    StoreAll(hn::Add(LoadAll(sums + n * kLanes), grads[n]), sums + n * kLanes);
    if (n == kCandidate) continue;
    float* const peephole = sums + (3 + n) * kLanes;
    StoreAll(hn::MulAdd(grads[n], n == kOutput ? cell : previous, LoadAll(peephole)), peephole);
  }
}

void Backward(const GateRow& args, const GateGradientRow& gradient_args) {
  const GateRow row = args;
  const GateGradientRow gradient = gradient_args;
  const int whole = row.cells / kLanes * kLanes;
  for (int cell = 0; cell < whole; cell += kLanes) {
    Differentiate(row, gradient, Lanes<true>{row.cells, cell});
  }
  if (whole < row.cells) Differentiate(row, gradient, Lanes<false>{row.cells, whole});
}

}  // namespace

GateKernel MakeGateKernel() { return {kLanes, Forward, Backward}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

GateKernel GetGateKernel() { return HEARKEN_DISPATCH(MakeGateKernel)(); }

}  // namespace hearken::cpu
#endif
