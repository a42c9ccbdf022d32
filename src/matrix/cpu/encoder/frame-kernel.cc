#include "matrix/cpu/encoder/frame-kernel.h"

#include <algorithm>
#include <cmath>

#include "base/simd-target.h"
#include "matrix/cpu/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/encoder/frame-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

// x Phi(x) is max(x, 0) - |x| Phi(-|x|). The polynomial is fitted to log2 Phi(-|x|), and leaves an
// error of 5e-7 in the result.
HWY_INLINE Vector Gelu(Vector x) {
  const Vector a = hn::Min(hn::Abs(x), Splat(6));
  Vector sum = hn::MulAdd(a, Splat(-0.000473309211F), Splat(0.00708455612F));
  sum = hn::MulAdd(a, sum, Splat(-0.0518273788F));
  sum = hn::MulAdd(a, sum, Splat(-0.459992445F));
  sum = hn::MulAdd(a, sum, Splat(-1.15078785F));
  sum = hn::MulAdd(a, sum, Splat(-1.00003762F));
  return hn::NegMulAdd(a, Exp2InRange(sum), hn::Max(Splat(0), x));
}

template <typename Function>
HWY_INLINE void Map(std::span<float> values, const Function& function) {
  const auto size = static_cast<int>(values.size());
  float* const data = values.data();
  int i = 0;
#pragma GCC unroll 2
  for (; i + kLanes <= size; i += kLanes) StoreAll(function(LoadAll(data + i)), data + i);
  if (i < size) StoreUpTo(function(LoadUpTo(data + i, size - i)), data + i, size - i);
}

void Apply(Nonlinearity nonlinearity, std::span<float> values) {
  switch (nonlinearity) {
    case Nonlinearity::kNone:
      return;
    case Nonlinearity::kRelu:
      return Map(values, [](Vector x) HWY_ATTR { return hn::Max(Splat(0), x); });
    case Nonlinearity::kGelu:
      return Map(values, [](Vector x) HWY_ATTR { return Gelu(x); });
    case Nonlinearity::kSilu:
      return Map(values, [](Vector x) HWY_ATTR {
        return hn::Div(x, hn::Add(Splat(1), Exp2(hn::Mul(x, Splat(-kLog2E)))));
      });
  }
}

void Add(const float* source, std::span<float> target) {
  const auto size = static_cast<int>(target.size());
  for (int i = 0; i < size; i += kLanes) {
    const int left = size - i;
    StoreUpTo(hn::Add(LoadUpTo(source + i, left), LoadUpTo(&target[i], left)), &target[i], left);
  }
}

void Glu(const float* input, std::span<float> output) {
  const auto size = static_cast<int>(output.size());
  for (int i = 0; i < size; i += kLanes) {
    const int left = size - i;
    StoreUpTo(hn::Mul(LoadUpTo(input + i, left), Sigmoid(LoadUpTo(input + size + i, left))),
              &output[i], left);
  }
}

void LayerNorm(const LayerNormArgs& args, int row) {
  const std::span<float> values = OnHost(args.values).Row(row);
  const int size = args.values.cols();
  if (!args.addend.empty()) Add(&OnHost(args.addend)(row, 0), values);
  // Two sums each, so that one need not wait for the other.
  Vector sums[2] = {Splat(0), Splat(0)};
  for (int i = 0; i < size; i += kLanes) {
    sums[0] = hn::Add(sums[0], LoadUpTo(&values[i], size - i));
    std::swap(sums[0], sums[1]);
  }
  const float mean = SumOf(hn::Add(sums[0], sums[1])) / size;
  sums[0] = sums[1] = Splat(0);
  for (int i = 0; i < size; i += kLanes) {
    const Vector x = hn::Sub(LoadUpTo(&values[i], size - i, mean), Splat(mean));
    sums[0] = hn::MulAdd(x, x, sums[0]);
    std::swap(sums[0], sums[1]);
  }
  const Vector gain = Splat(1 / std::sqrt(SumOf(hn::Add(sums[0], sums[1])) / size + args.epsilon));
  const float* const scales = args.parameters.data();
  const float* const shifts = scales + args.parameters.stride();
  const std::span<float> output = OnHost(args.output).Row(row);
  for (int i = 0; i < size; i += kLanes) {
    const int left = size - i;
    const Vector x = hn::Mul(hn::Sub(LoadUpTo(&values[i], left), Splat(mean)), gain);
    StoreUpTo(hn::MulAdd(x, LoadUpTo(scales + i, left), LoadUpTo(shifts + i, left)), &output[i],
              left);
  }
  Apply(args.nonlinearity, output);
}

// The taps of one output that lie within the input, and the first of them there.
struct Taps {
  Taps(const ConvolutionAxis& axis, int output, int inputs)
      : start(output * axis.stride - axis.padding),
        begin(std::max(0, -start)),
        end(std::min(axis.kernel, inputs - start)) {}
  int start;
  int begin;
  int end;
};

// The channels from `first` on, in so many vectors. Only a single one may be partial.
template <bool kShared, int kVectors>
HWY_INLINE void ConvolveChannels(const DepthwiseArgs& args, Taps time, Taps bands, int first,
                                 float* output) {
  const ConstMatrixView parameters = OnHost(args.parameters);
  const int channels = parameters.cols();
  const int left = kVectors == 1 ? channels - first : kLanes;
  Vector sums[kVectors];
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v)
    sums[v] = LoadUpTo(&parameters(parameters.rows() - 1, first + v * kLanes), left);
  for (int t = time.begin; t < time.end; ++t) {
    for (int f = bands.begin; f < bands.end; ++f) {
      const int band = bands.start + f;
      const float* const x =
          &OnHost(args.input)(time.start + t, kShared ? band : band * channels + first);
      const float* const w = &parameters(t * args.frequency.kernel + f, first);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        sums[v] = hn::MulAdd(kShared ? Splat(*x) : LoadUpTo(x + v * kLanes, left),
                             LoadUpTo(w + v * kLanes, left), sums[v]);
      }
    }
  }
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) StoreUpTo(sums[v], output + first + v * kLanes, left);
}

template <bool kShared>
void ConvolveFrame(const DepthwiseArgs args, int row) {
  constexpr int kVectors = 8;
  const int channels = args.parameters.cols();
  const Taps time(args.time, row, args.input.rows());
  for (int band = 0; band < args.output.cols() / channels; ++band) {
    const Taps bands(args.frequency, band, args.input_bands);
    float* const output = &OnHost(args.output)(row, band * channels);
    int first = 0;
    for (; first + kVectors * kLanes <= channels; first += kVectors * kLanes)
      ConvolveChannels<kShared, kVectors>(args, time, bands, first, output);
    for (; first < channels; first += kLanes)
      ConvolveChannels<kShared, 1>(args, time, bands, first, output);
    Apply(args.nonlinearity, {output, static_cast<size_t>(channels)});
  }
}

void Depthwise(const DepthwiseArgs& args, int row) {
  args.input.cols() == args.input_bands ? ConvolveFrame<true>(args, row)
                                        : ConvolveFrame<false>(args, row);
}

// The butterflies whose two values share a vector.
template <int kDistance = 1>
HWY_INLINE Vector RotateLanes(Vector x) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kDistance < kLanes) {
    const hn::RebindToSigned<Floats> integers;
    const auto lanes = hn::Iota(integers, 0);
    const auto distance = hn::Set(integers, kDistance);
    const Vector signs =
        hn::IfThenElse(hn::RebindMask(Floats(), hn::TestBit(lanes, distance)), Splat(-1), Splat(1));
    const Vector partners =
        kDistance == 1 ? hn::Shuffle2301(x)
        : kDistance == 2
            ? hn::Shuffle1032(x)
            : hn::TableLookupLanes(x, hn::IndicesFromVec(Floats(), hn::Xor(lanes, distance)));
    return RotateLanes<2 * kDistance>(hn::MulAdd(x, signs, partners));
  }
#endif
  return x;
}

template <int kVectors>
HWY_INLINE void RotateVectors(Vector (&x)[kVectors]) {
#pragma GCC unroll 6
  for (int distance = 1; distance < kVectors; distance *= 2) {
#pragma GCC unroll 16
    for (int v = 0; v < kVectors; ++v) {
      if ((v & distance) != 0) continue;
      const Vector sum = hn::Add(x[v], x[v | distance]);
      x[v | distance] = hn::Sub(x[v], x[v | distance]);
      x[v] = sum;
    }
  }
}

// Joins each kParts neighbouring blocks of that size.
template <int kParts>
void JoinBlocks(int size, std::span<float> values) {
  for (float* block = values.data(); block < values.data() + values.size();
       block += kParts * size) {
    for (int i = 0; i < size; i += kLanes) {
      Vector x[kParts];
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part) x[part] = LoadAll(block + part * size + i);
      RotateVectors(x);
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part) StoreAll(x[part], block + part * size + i);
    }
  }
}

void Rotate(std::span<const float> values, const float* scales, int block,
            std::span<float> output) {
  constexpr int kVectors = kLeastRotation / kLanes;
  const auto size = static_cast<int>(values.size());
  for (int first = 0; first < std::ssize(output); first += kLeastRotation) {
    const float* source = values.data() + first;
    if (first + kLeastRotation > size) {
      float* const padded = &output[first];
      std::fill(std::copy_n(source, size - first, padded), padded + kLeastRotation, 0.0F);
      source = padded;
    }
    Vector x[kVectors];
#pragma GCC unroll 16
    for (int v = 0; v < kVectors; ++v)
      x[v] =
          RotateLanes(hn::Mul(LoadAll(source + v * kLanes), LoadAll(scales + first + v * kLanes)));
    RotateVectors(x);
#pragma GCC unroll 16
    for (int v = 0; v < kVectors; ++v) StoreAll(x[v], &output[first + v * kLanes]);
  }
  int done = kLeastRotation;
  for (; 4 * done <= block; done *= 4) JoinBlocks<4>(done, output);
  if (done < block) JoinBlocks<2>(done, output);
}

}  // namespace

FrameKernel MakeFrameKernel() { return {Apply, Add, Glu, LayerNorm, Depthwise, Rotate}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

FrameKernel GetFrameKernel() { return HEARKEN_DISPATCH(MakeFrameKernel)(); }

}  // namespace hearken::cpu
#endif
