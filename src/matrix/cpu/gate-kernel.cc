#include "matrix/cpu/gate-kernel.h"

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/gate-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

constexpr int kCandidate = 0;
constexpr int kInput = kLanes;
constexpr int kForget = 2 * kLanes;
constexpr int kOutput = 3 * kLanes;

// Two sweeps, because one row's whole chain of exponentials is too long for the processor to
// overlap with the next row's.
void Forward(const GateBlock& args) {
  const GateBlock block = args;
  const Vector input_peephole = LoadAll(block.peepholes);
  const Vector forget_peephole = LoadAll(block.peepholes + kLanes);
  const Vector output_peephole = LoadAll(block.peepholes + 2 * kLanes);
  for (int row = 0; row < block.rows; ++row) {
    float* gates = block.gates + row * block.reserve_stride;
    const ptrdiff_t state = row * block.state_stride;
    const Vector previous = LoadAll(block.cells + state);
    const Vector g = Tanh(LoadAll(gates + kCandidate));
    const Vector i = Sigmoid(hn::MulAdd(input_peephole, previous, LoadAll(gates + kInput)));
    const Vector f = Sigmoid(hn::MulAdd(forget_peephole, previous, LoadAll(gates + kForget)));
    Vector update = hn::Mul(i, g);
    if (block.dropout == CellDropout::kUpdate)
      update = hn::Mul(update, LoadAll(block.mask + state));
    Vector cell = hn::MulAdd(f, previous, update);
    if (block.dropout == CellDropout::kState) cell = hn::Mul(cell, LoadAll(block.mask + state));
    StoreAll(cell, block.cells + state);
    if (block.saved_cells != nullptr) {
      StoreAll(g, gates + kCandidate);
      StoreAll(i, gates + kInput);
      StoreAll(f, gates + kForget);
      StoreAll(cell, block.saved_cells + row * block.reserve_stride);
    }
  }
  for (int row = 0; row < block.rows; ++row) {
    float* gates = block.gates + row * block.reserve_stride;
    const ptrdiff_t state = row * block.state_stride;
    const Vector cell = LoadAll(block.cells + state);
    const Vector o = Sigmoid(hn::MulAdd(output_peephole, cell, LoadAll(gates + kOutput)));
    StoreAll(o, gates + kOutput);
    StoreAll(hn::Mul(o, Tanh(cell)), block.hidden + state);
  }
}

void Backward(const GateBlock& args, const GateGradientBlock& gradient_args) {
  const GateBlock block = args;
  const GateGradientBlock gradient = gradient_args;
  const Vector input_peephole = LoadAll(block.peepholes);
  const Vector forget_peephole = LoadAll(block.peepholes + kLanes);
  const Vector output_peephole = LoadAll(block.peepholes + 2 * kLanes);
  Vector sums[7];
#pragma GCC unroll 7
  for (int n = 0; n < 7; ++n) sums[n] = LoadAll(gradient.sums + n * kLanes);
  for (int row = 0; row < block.rows; ++row) {
    const ptrdiff_t reserve = row * block.reserve_stride;
    const ptrdiff_t state = row * block.state_stride;
    float* gates = block.gates + reserve;
    const Vector g = LoadAll(gates + kCandidate);
    const Vector i = LoadAll(gates + kInput);
    const Vector f = LoadAll(gates + kForget);
    const Vector o = LoadAll(gates + kOutput);
    const Vector cell = LoadAll(block.saved_cells + reserve);
    const Vector previous =
        row < gradient.previous_rows ? LoadAll(gradient.previous_cells + reserve) : Splat(0);
    const Vector squashed = Tanh(cell);
    StoreAll(hn::Mul(o, squashed), block.hidden + state);

    const Vector d_hidden = LoadAll(gradient.hidden_grad + state);
    const Vector d_o = hn::Mul(hn::Mul(d_hidden, squashed), SigmoidSlope(o));
    Vector d_cell = hn::MulAdd(d_o, output_peephole, LoadAll(block.cells + state));
    d_cell = hn::MulAdd(hn::Mul(d_hidden, o), TanhSlope(squashed), d_cell);
    Vector d_update = d_cell;
    if (block.dropout != CellDropout::kNone)
      d_update = hn::Mul(d_cell, LoadAll(block.mask + state));
    if (block.dropout == CellDropout::kState) d_cell = d_update;
    const Vector d_g = hn::Mul(hn::Mul(d_update, i), TanhSlope(g));
    const Vector d_i = hn::Mul(hn::Mul(d_update, g), SigmoidSlope(i));
    const Vector d_f = hn::Mul(hn::Mul(d_cell, previous), SigmoidSlope(f));
    StoreAll(hn::MulAdd(d_cell, f, hn::MulAdd(d_i, input_peephole, hn::Mul(d_f, forget_peephole))),
             block.cells + state);

    StoreAll(d_g, gates + kCandidate);
    StoreAll(d_i, gates + kInput);
    StoreAll(d_f, gates + kForget);
    StoreAll(d_o, gates + kOutput);
    sums[0] = hn::Add(sums[0], d_g);
    sums[1] = hn::Add(sums[1], d_i);
    sums[2] = hn::Add(sums[2], d_f);
    sums[3] = hn::Add(sums[3], d_o);
    sums[4] = hn::MulAdd(d_i, previous, sums[4]);
    sums[5] = hn::MulAdd(d_f, previous, sums[5]);
    sums[6] = hn::MulAdd(d_o, cell, sums[6]);
  }
#pragma GCC unroll 7
  for (int n = 0; n < 7; ++n) StoreAll(sums[n], gradient.sums + n * kLanes);
}

}  // namespace

GateKernel MakeGateKernel() { return {Forward, Backward}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

HWY_EXPORT(MakeGateKernel);
GateKernel GetGateKernel() { return HWY_DYNAMIC_DISPATCH(MakeGateKernel)(); }

}  // namespace hearken::cpu
#endif
