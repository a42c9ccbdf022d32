#include "matrix/self-check/self-check.h"

#include <sys/prctl.h>

#include <cmath>
#include <csignal>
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

// An error is held against the card only if it has ruined the context, as a fault in a kernel does.
template <typename Action>
auto Attempt(std::string_view name, Backend& gpu, const Action& action) {
  Say(fmt::format("{}{} in {}: ", kCheckLineStart, name, EnumName(gpu.precision())));
  try {
    return action();
  } catch (const Error& error) {
    const std::string_view text = error.what();
    try {
      gpu.Synchronize();
    } catch (const Error&) {
      Say(fmt::format("{}{}", kCheckFailed, text.substr(0, text.find(';'))));
    }
    Say("\n");
    throw;
  }
}

// Returns whether it passes.
bool CheckOp(const OpTrial& trial, Backend& gpu) {
  const OpComparison result = Attempt(trial.name, gpu, [&] { return CompareWithCpu(trial, gpu); });
  Say(result.fault.empty() ? fmt::format("ok, {:.1e} from the CPU, of {:.0e} allowed\n",
                                         result.difference, result.limit)
                           : fmt::format("{}{}\n", kCheckFailed, result.fault));
  return result.fault.empty();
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
  // A tool that is killed must not leave its check hanging on the card.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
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
  for (size_t i = 0; with_timings && i < precisions.size(); ++i) {
    const auto gpu = survey.module->MakeBackend(survey.device, precisions[i], "");
    Attempt("the main ops at larger sizes", *gpu, [&] {
      Say("\n");
      TimeOps(*gpu, Say);
    });
  }
  if (failures > 0) throw Error("the GPU has failed {} of the checks above", failures);
  Say(fmt::format("{}\n", kCheckPassed));
}

}  // namespace hearken
