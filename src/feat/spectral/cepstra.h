#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "base/options.h"
#include "feat/spectral/fbank.h"
#include "matrix/matrix.h"

namespace hearken {

struct CepstrumOptions {
  enum class Kind { kMfcc, kPlp };

  explicit CepstrumOptions(Kind of_kind) : kind(of_kind) {}

  Kind kind;
  FbankOptions fbank;  // Only what its RegisterForCepstra offers counts.
  int num_ceps = 13;
  float lifter = 22;
  bool use_energy = true;   // The log energy stands in for coefficient 0.
  bool htk_compat = false;  // Coefficient 0 comes last.
  // For PLP alone.
  int lpc_order = 12;
  float compress_factor = 0.33333F;
  float scale = 1;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Mel cepstra (Davis and Mermelstein, 1980), or perceptual linear prediction (Hermansky, 1990) on
// the mel scale, with Kaldi's values. Threads may share one.
class Cepstra {
 public:
  // Throws UsageError.
  explicit Cepstra(const CepstrumOptions& options);

  // As Fbank::Compute, but with num_ceps columns.
  Matrix Compute(std::span<const float> samples, uint64_t dither_seed, float warp = 1) const;

 private:
  CepstrumOptions options_;
  Fbank fbank_;
  Matrix unwarped_basis_;
  std::vector<float> gains_;  // Of each coefficient.
};

}  // namespace hearken
