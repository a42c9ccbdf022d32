#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "matrix/matrix.h"

namespace hearken {

struct EnergyVadOptions {
  float energy_threshold = 5;
  float energy_mean_scale = 0.5;
  int frames_context = 0;
  float proportion_threshold = 0.6F;
  bool omit_unvoiced = false;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// 1 for each voiced frame and 0 for each other. Column 0 of `feats` is the log energy.
std::vector<float> ComputeEnergyVad(ConstMatrixView feats, const EnergyVadOptions& options);

void WriteEnergyVad(const EnergyVadOptions& options, const std::string& feats_rspecifier,
                    const std::string& wspecifier);

}  // namespace hearken
