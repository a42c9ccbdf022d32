#pragma once
#include <cstdint>

#ifdef __CUDACC__
#define HEARKEN_HOST_DEVICE __host__ __device__
#else
#define HEARKEN_HOST_DEVICE
#endif

// The part of the ops' definitions that GPU kernels include, and which therefore stays C++17.
namespace hearken {

// Dropout inside the recurrence.
enum class CellDropout {
  kNone,
  kUpdate,  // c = f * c' + mask * i * g (Semeniuta, Severyn and Barth, 2016)
  kState,   // c = mask * (f * c' + i * g) (Moon, Choi, Lee and Song, 2015)
};

enum class Activation { kSigmoid, kTanh, kSoftmax, kLogSoftmax };

enum class Nonlinearity { kNone, kRelu, kGelu, kSilu };

struct ConvolutionAxis {
  int kernel = 1;
  int stride = 1;
  int padding = 0;  // Output i starts at input i * stride - padding. Beyond the ends are zeros.
};

// A value is dropped when this number, out of 2^24, is below the probability. The mixing steps
// are the finaliser of MurmurHash3.
HEARKEN_HOST_DEVICE constexpr uint32_t DropoutDraw(uint32_t row_seed, uint32_t col) {
  uint32_t x = row_seed + col * 0x9E3779B9U;
  x = (x ^ x >> 16) * 0x85EBCA6BU;
  x = (x ^ x >> 13) * 0xC2B2AE35U;
  return x >> 8;
}

enum class UpdateRule { kSgd, kAdagrad, kRmsProp, kAdamW };

// With g the gradient times gradient_scale, the first three rules are Eesen's:
//   v = clamp(momentum * v + g, -limit, limit)
//   SGD:              w -= rate * v
//   Adagrad, RMSProp: a = square_decay * a + square_gain * v * v;  w -= rate * v / sqrt(a +
//   epsilon)
// AdamW (Loshchilov and Hutter, 2019) leaves its bias correction to the caller's rate:
//   v = momentum * v + (1 - momentum) * g;  a = square_decay * a + square_gain * g * g
//   w = shrink * w - rate * v / (sqrt(a) + epsilon)
struct UpdateSettings {
  UpdateRule rule = UpdateRule::kSgd;
  float rate = 0;
  float momentum = 0;
  float gradient_scale = 1;
  float limit = 0;  // 0 for none.
  float square_decay = 1;
  float square_gain = 1;
  float epsilon = 0;
  float shrink = 1;
};

// Muon (Jordan and others, 2024) steps along the momentum with its singular values brought near 1.
struct MuonSettings {
  float rate = 0;
  float momentum = 0;
  float gradient_scale = 1;
  float shrink = 1;  // Factor on the weights, for their decay.

  // Each Newton-Schulz step maps a singular value x to kLinear x + kCubic x^3 + kQuintic x^5.
  static constexpr int kSteps = 4;
  static constexpr float kLinear = 3.4445F;
  static constexpr float kCubic = -4.775F;
  static constexpr float kQuintic = 2.0315F;
  static constexpr float kLeastSquares = 1e-20F;  // Keeps a momentum of zero from a division.
};

}  // namespace hearken
