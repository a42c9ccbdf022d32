#pragma once
#include <cstdint>
#include <string_view>

namespace hearken {

// The SplitMix64 finaliser (Steele, Lea and Flood, 2014): a bijection with full avalanche.
constexpr uint64_t Scramble(uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

inline constexpr uint64_t kGoldenRatio64 = 0x9E3779B97F4A7C15;

// Derives an independent seed from a seed and a number or name. Randomness is always addressed
// this way, as in DeriveSeed(DeriveSeed(seed, epoch), key), so that it never depends on the
// order of the work, the thread or the job.
constexpr uint64_t DeriveSeed(uint64_t seed, uint64_t part) {
  return Scramble(Scramble(seed + kGoldenRatio64) + part);
}
constexpr uint64_t DeriveSeed(uint64_t seed, std::string_view part) {
  for (const char c : part) seed = Scramble(seed + kGoldenRatio64 + static_cast<unsigned char>(c));
  return DeriveSeed(seed, part.size());
}

// A random stream that is the same on every platform, unlike the standard distributions.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(Scramble(seed)) {}

  uint64_t Next() { return Scramble(state_ += kGoldenRatio64); }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }

  // In [0, count).
  int Below(int count) { return static_cast<int>(Uniform() * count); }

 private:
  uint64_t state_;
};

}  // namespace hearken
