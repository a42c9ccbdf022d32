#include "matrix/open-backend.h"

#include "base/host-memory.h"
#include "base/log.h"
#include "base/thread-pool.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/probe/diagnosis.h"

namespace hearken {
namespace {

std::unique_ptr<Backend> OpenGpu(bool tf32) {
  constexpr int kFirstWithTf32 = 80;
  RequireGpu();
  const GpuSurvey& survey = SurveyGpus();
  const std::string name = NameGpu(survey, survey.device);
  if (tf32 && survey.gpus[survey.device].card.capability < kFirstWithTf32) {
    LogWarning("--tf32 has no effect on {}, as it needs capability 8.0", name);
    tf32 = false;
  }
  auto backend = WithContext("cannot start " + name, [&] {
    return survey.module->MakeBackend(survey.device, tf32, tf32 ? name + " with TF32" : name);
  });
  LogInfo("using {}", DescribeChoice(survey));
  return backend;
}

// Nothing if there is no GPU to use, once it has said why.
std::unique_ptr<Backend> TryGpu(bool tf32) {
  const GpuSurvey& survey = SurveyGpus();
  if (survey.usable()) {
    try {
      return OpenGpu(tf32);
    } catch (const Error& error) {
      LogWarning("using the CPU; {}", error.what());
    }
  } else if (survey.gpus.empty()) {
    LogInfo("using the CPU, as {}", Diagnose(survey).cause);
  } else {
    LogWarning("using the CPU, as {}{}", Diagnose(survey).cause, DescribeSurvey(survey));
  }
  return nullptr;
}

std::unique_ptr<Backend> OpenCpu(int threads, bool int16) {
  if (int16 && cpu::IsAvailable(cpu::Arithmetic::kInt16)) {
    return std::make_unique<CpuBackend>(threads, cpu::Arithmetic::kInt16);
  }
  if (int16) LogWarning("--precision=int16 has no effect without AVX2");
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace

void BackendOptions::Register(Options& options) {
  options.Add("use-gpu", &use_gpu, "yes, no, or optional to fall back on the CPU.");
  options.Add("tf32", &tf32,
              "On a GPU of capability 8.0 or more, multiply with 10-bit fractions, for speed.");
  options.Add("precision", &precision,
              "Of a CPU's matrix products: fp32, or int16, which keeps about 12 bits of each value "
              "and is faster, most of all with VNNI. Weights and sums stay fp32.");
  options.Add("num-threads", &num_threads,
              "CPU threads; 0 for every core that this process may use.");
  options.Add("max-memory", &max_memory,
              "Cap on the network's memory on its device, such as 2G; batches are split to fit. By "
              "default, what the GPU, or the machine and its control group, has free.");
}

bool WantsGpu(const std::string& use_gpu) {
  if (use_gpu != "yes" && use_gpu != "no" && use_gpu != "optional") {
    throw UsageError("--use-gpu must be yes, no or optional, not '{}'", use_gpu);
  }
  return use_gpu != "no";
}

void RequireGpu() {
  const GpuSurvey& survey = SurveyGpus();
  if (survey.usable()) return;
  throw Error("cannot use a GPU: {}{}\n  Or run on the CPU, with --use-gpu=no.",
              Diagnose(survey).cause, DescribeSurvey(survey));
}

std::unique_ptr<Backend> OpenBackend(const BackendOptions& options) {
  CheckThreadCount(options.num_threads);
  const std::optional<size_t> cap =
      options.max_memory.empty() ? SIZE_MAX : ParseBytes(options.max_memory);
  if (!cap) {
    throw UsageError("--max-memory must be a size such as 2G or 500M, not '{}'",
                     options.max_memory);
  }
  if (options.precision != "fp32" && options.precision != "int16") {
    throw UsageError("--precision must be fp32 or int16, not '{}'", options.precision);
  }
  const bool int16 = options.precision == "int16";
  std::unique_ptr<Backend> backend;
  if (WantsGpu(options.use_gpu)) {
    backend = options.use_gpu == "yes" ? OpenGpu(options.tf32) : TryGpu(options.tf32);
  } else if (options.tf32) {
    LogWarning("--tf32 has no effect with --use-gpu=no");
  }
  if (!backend) {
    backend = OpenCpu(options.num_threads, int16);
  } else if (int16) {
    LogWarning("--precision=int16 has no effect on a GPU; --tf32 is its counterpart there");
  }
  backend->LimitMemory(*cap);
  return backend;
}

}  // namespace hearken
