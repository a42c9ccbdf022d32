#include "feat/spectral/mel-spectrum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/random.h"
#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feat/spectral/mel-spectrum.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// These need highway.h first.
#include <hwy/contrib/math/math-inl.h>

#include "feat/spectral/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE {
namespace {
using namespace lanes;

// Frames that pass an end of the audio are copied to `edges`. Lanes beyond `count` repeat the last
// frame.
LanePointers LocateFrames(const MelSpectrumArgs& args, int first_frame, int count, float* edges) {
  const int length = args.framing.length();
  LanePointers frames;
  for (int lane = 0; lane < count; ++lane) {
    const int64_t start = args.framing.FirstSample(first_frame + lane);
    if (start >= 0 && start + length <= std::ssize(args.samples)) {
      frames[lane] = &args.samples[start];
    } else {
      args.framing.CopyFrame(args.samples, first_frame + lane, edges + lane * length);
      frames[lane] = edges + lane * length;
    }
  }
  std::fill(frames.begin() + count, frames.end(), frames[count - 1]);
  return frames;
}

// Each noise value is the sum of the four bytes of a hashed counter. That is white and nearly
// Gaussian, and a frame's transform sums hundreds of them.
void AddDither(const MelSpectrumArgs& args, int first_frame, float* HWY_RESTRICT data) {
  const hn::RebindToUnsigned<decltype(kFloats)> words;
  const hn::RebindToSigned<decltype(kFloats)> integers;
  constexpr int kMean = 2 * 255;
  constexpr float kVariance = 4 * (256 * 256 - 1) / 12.0F;
  const Floats scale = Splat(args.framing.options().dither / std::sqrt(kVariance));

  std::array<uint32_t, kLanes> seeds;
  for (int lane = 0; lane < kLanes; ++lane) {
    seeds[lane] = DeriveSeed(args.dither_seed, first_frame + lane);
  }
  auto counter = hn::LoadU(words, seeds.data());
  const auto low_bytes = hn::Set(words, 0x00FF00FFU);
  const int length = args.framing.length();
  for (int i = 0; i < length; ++i) {
    counter = counter + hn::Set(words, static_cast<uint32_t>(kGoldenRatio64 >> 32));
    // The 32-bit finaliser of MurmurHash3.
    auto bits = hn::Xor(counter, hn::ShiftRight<16>(counter)) * hn::Set(words, 0x85EBCA6BU);
    bits = hn::Xor(bits, hn::ShiftRight<13>(bits)) * hn::Set(words, 0xC2B2AE35U);
    bits = hn::Xor(bits, hn::ShiftRight<16>(bits));
    const auto pairs = hn::And(bits, low_bytes) + hn::And(hn::ShiftRight<8>(bits), low_bytes);
    const auto sum = hn::ShiftRight<16>(pairs + hn::ShiftLeft<16>(pairs));
    const auto noise = hn::BitCast(integers, sum) - hn::Set(integers, kMean);
    Put(hn::MulAdd(hn::ConvertTo(kFloats, noise), scale, Get(data, i)), data, i);
  }
}

// Removes the mean, applies pre-emphasis and the window, and pads. Returns the energy.
Floats ShapeFrames(const MelSpectrumArgs& args, float* HWY_RESTRICT data) {
  const FrameOptions& options = args.framing.options();
  const int length = args.framing.length();
  const float* window = args.framing.window().data();
  const bool raw_energy = args.raw_energy;
  const Floats mean = options.remove_dc_offset ? Mean(data, length) : Splat(0);
  const Floats preemphasis = Splat(options.preemphasis);
  Floats previous = Get(data, 0) - mean;
  Floats energy = Splat(0);
  for (int i = 0; i < length; ++i) {
    const Floats sample = Get(data, i) - mean;
    const Floats shaped = hn::NegMulAdd(preemphasis, previous, sample) * Splat(window[i]);
    const Floats measured = raw_energy ? sample : shaped;
    energy = hn::MulAdd(measured, measured, energy);
    Put(shaped, data, i);
    previous = sample;
  }
  std::fill(data + length * kLanes, data + args.fft.size * kLanes, 0);
  return energy;
}

HWY_INLINE Floats FlooredLog(Floats value) {
  return hn::Log(kFloats, hn::Max(value, Splat(std::numeric_limits<float>::epsilon())));
}

// Vector i of `mel` gets the output of filter i.
void ApplyFilters(const MelSpectrumArgs& args, float* HWY_RESTRICT spectrum,
                  float* HWY_RESTRICT mel) {
  if (!args.use_power) {
    for (int bin = 0; bin < args.fft.size / 2; ++bin) {
      const int index = fft::PowerIndex(args.fft, bin);
      Put(hn::Sqrt(Get(spectrum, index)), spectrum, index);
    }
  }
  const int num_filters = args.filters.size();
  for (int i = 0; i < num_filters; ++i) {
    int bin = args.filters[i].first_bin;
    Floats sum = Splat(0);
    for (const float weight : args.filters[i].weights) {
      sum = hn::MulAdd(Splat(weight), Get(spectrum, fft::PowerIndex(args.fft, bin++)), sum);
    }
    Put(sum, mel, i);
  }
  if (args.use_log) {
    for (int i = 0; i < num_filters; ++i) Put(FlooredLog(Get(mel, i)), mel, i);
  }
}

void MelSpectrumKernel(const MelSpectrumArgs& args) {
  // Three buffers of vectors, each big enough for frames, a spectrum or the filters' outputs.
  const size_t vectors = std::max(2 * args.fft.points, args.mel.cols());
  const auto memory = AllocateVectors(3 * vectors);
  float* data = memory.get();
  float* scratch = data + vectors * kLanes;
  float* edges = scratch + vectors * kLanes;

  for (int first = 0; first < args.mel.rows(); first += kLanes) {
    const int count = std::min(kLanes, args.mel.rows() - first);
    LoadLanes(LocateFrames(args, first, count, edges), args.framing.length(), data);
    if (args.framing.options().dither != 0) AddDither(args, first, data);
    const Floats energy = ShapeFrames(args, data);
    if (!args.log_energy.empty()) {
      Put(FlooredLog(energy), scratch, 0);
      StoreLanes(scratch, args.log_energy.Rows(first, count));
    }
    fft::PowerSpectrum(args.fft, data, scratch);
    ApplyFilters(args, data, scratch);
    StoreLanes(scratch, args.mel.Rows(first, count));
  }
}

}  // namespace
}  // namespace hearken::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken {

void ComputeMelSpectrum(const MelSpectrumArgs& args) {
  HEARKEN_CHECK(args.fft.size == args.framing.fft_size());
  HEARKEN_CHECK(args.mel.rows() == args.framing.NumFrames(args.samples.size()));
  HEARKEN_CHECK(args.mel.cols() == std::ssize(args.filters));
  HEARKEN_CHECK(args.log_energy.empty() ||
                (args.log_energy.rows() == args.mel.rows() && args.log_energy.cols() == 1));
  HEARKEN_DISPATCH(MelSpectrumKernel)(args);
}

}  // namespace hearken
#endif
