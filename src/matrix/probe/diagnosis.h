#pragma once
#include <string>

#include "matrix/probe/survey.h"

namespace hearken {

struct GpuDiagnosis {
  std::string cause;    // One clause.
  std::string remedy;   // One clause, which leads up to the command.
  std::string command;  // Runs as it stands.
};

// For a survey that found no usable GPU.
GpuDiagnosis Diagnose(const GpuSurvey& survey);

// Indented lines, each after a newline: the cards, the build, the driver, and any remedy.
std::string DescribeSurvey(const GpuSurvey& survey);

// As in "GPU 0 (Tesla T4, capability 7.5)".
std::string NameGpu(const GpuSurvey& survey, int device);

// The chosen GPU, and why it was chosen.
std::string DescribeChoice(const GpuSurvey& survey);

}  // namespace hearken
