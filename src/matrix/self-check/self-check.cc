#include "matrix/self-check/self-check.h"

#include <cmath>
#include <cstdio>

#include "base/enum-names.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/probe/diagnosis.h"
#include "matrix/self-check/op-timings.h"

namespace hearken {
namespace {

// Ten times or more what rounding explains.
double LimitOf(Precision precision) {
  if (precision == Precision::kBf16) return 4e-2;
  return precision == Precision::kTf32 ? 1e-2 : 1e-4;
}

double RelativeDifference(const Matrix& found, const Matrix& expected) {
  double apart = 0;
  double size = 1e-30;
  for (size_t i = 0; i < expected.size(); ++i) {
    apart += std::pow(found.values()[i] - expected.values()[i], 2);
    size += std::pow(expected.values()[i], 2);
  }
  return std::isnan(apart) ? INFINITY : std::sqrt(apart / size);
}

// At once, since the next op may crash or hang.
void Say(std::string_view text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

// Returns whether it passes.
bool CheckOp(const OpTrial& trial, Backend& gpu) {
  Say(fmt::format("{}{} in {}: ", kCheckLineStart, trial.name, EnumName(gpu.precision())));
  try {
    const OpComparison result = CompareWithCpu(trial, gpu);
    Say(result.fault.empty() ? fmt::format("ok, {:.1e} from the CPU, of {:.0e} allowed\n",
                                           result.difference, result.limit)
                             : fmt::format("{}{}\n", kCheckFailed, result.fault));
    return result.fault.empty();
  } catch (const OutOfMemory& error) {
    Say(fmt::format("{}\n", error.what()));
    throw;
  } catch (const Error& error) {
    const std::string_view text = error.what();
    Say(fmt::format("{}{}\n", kCheckFailed, text.substr(0, text.find(';'))));
    throw;
  }
}

}  // namespace

OpComparison CompareWithCpu(const OpTrial& trial, Backend& gpu) {
  CpuBackend cpu(1, Precision::kFp32, cpu::GemmMode::kBuiltin);
  const std::vector<Matrix> expected = trial.Run(cpu);
  const std::vector<Matrix> found = trial.Run(gpu);
  OpComparison result{0, trial.sensitivity * LimitOf(gpu.precision()), ""};
  for (size_t i = 0; i < expected.size(); ++i)
    result.difference = std::max(result.difference, RelativeDifference(found[i], expected[i]));
  if (std::isinf(result.difference)) {
    result.fault = "it gives NaN or infinity";
  } else if (result.difference > result.limit) {
    result.fault = fmt::format("it differs from the CPU by {:.1e}, where {:.0e} is allowed",
                               result.difference, result.limit);
  } else if (trial.Run(gpu) != found) {
    result.fault = "two runs give different results";
  }
  return result;
}

void RunGpuSelfCheck(int device, bool with_timings) {
  if (device >= 0) AssignGpu(device);
  SkipGpuSelfCheck();
  const GpuSurvey& survey = SurveyGpus();
  if (!survey.usable())
    throw Error("cannot use a GPU: {}{}", Diagnose(survey).cause, DescribeSurvey(survey));
  if (device >= std::ssize(survey.gpus))
    throw UsageError("--device must be below {}, the number of GPUs", survey.gpus.size());
  Say(fmt::format("{}; {}\n", NameGpu(survey, survey.device), survey.module->DescribeLibraries()));
  std::vector<Precision> precisions{Precision::kFp32};
  if (survey.gpus[survey.device].card.has_tf32_and_bf16())
    precisions.insert(precisions.end(), {Precision::kTf32, Precision::kBf16});
  int failures = 0;
  for (const Precision precision : precisions) {
    const auto gpu = survey.module->MakeBackend(survey.device, precision, "");
    for (const OpTrial& trial : OpTrials()) {
      if ((precision == Precision::kFp32 || trial.multiplies) && !CheckOp(trial, *gpu)) ++failures;
    }
  }
  if (failures == 0) Say(fmt::format("{}\n", kCheckPassed));
  for (size_t i = 0; with_timings && i < precisions.size(); ++i)
    TimeOps(*survey.module->MakeBackend(survey.device, precisions[i], ""), Say);
  if (failures > 0) throw Error("the GPU has failed {} of the checks above", failures);
}

}  // namespace hearken
