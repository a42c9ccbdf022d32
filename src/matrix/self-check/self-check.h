#pragma once
#include <string>

#include "matrix/self-check/op-trials.h"

namespace hearken {

struct OpComparison {
  double difference = 0;  // From the CPU: the largest, by relative norm, of the op's results.
  double limit = 0;
  std::string fault;  // Empty if it passes.
};

// Runs the trial on the CPU, and twice on the GPU, whose two results must be the same.
OpComparison CompareWithCpu(const OpTrial& trial, Backend& gpu);

// The work of gpu-self-check. It prints a line for each op and precision, in the form that
// probe/verdict.h reads, and throws if any has failed. `device` is -1 for the usual choice.
void RunGpuSelfCheck(int device, bool with_timings);

}  // namespace hearken
