#pragma once
#include <memory>
#include <vector>

#include "matrix/cpu/gemm-engines.h"

namespace hearken::cpu {

// Backend::MuonUpdate. A gate's products are too small to share, so each thread takes whole gates.
class MuonRunner {
 public:
  MuonRunner(Precision precision, Workers& workers, GemmMode mode)
      : precision_(precision), workers_(workers), mode_(mode) {}

  void Run(const MuonArgs& args);
  void ReleaseScratch() { lanes_.clear(); }

 private:
  struct Lane {
    Lane(Precision precision, GemmMode mode) : engines(precision, alone, mode) {}
    Workers alone{1};
    GemmEngines engines;
  };

  Precision precision_;
  Workers& workers_;
  GemmMode mode_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace hearken::cpu
