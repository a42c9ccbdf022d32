#include "matrix/open-backend.h"

#include "base/host-memory.h"
#include "base/log.h"
#include "base/thread-pool.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/probe/diagnosis.h"

namespace hearken {
namespace {

// As the user asked for it.
std::string NamePrecision(const BackendOptions& options, Precision precision) {
  return options.precision == precision ? fmt::format("--precision={}", EnumName(precision))
                                        : "--tf32";
}

void RequireGpu() {
  const GpuSurvey& survey = SurveyGpus();
  if (survey.usable()) return;
  throw Error("cannot use a GPU: {}{}\n  Or run on the CPU, with --use-gpu=no.",
              Diagnose(survey).cause, DescribeSurvey(survey));
}

std::unique_ptr<Backend> OpenGpu(const BackendOptions& options) {
  const GpuSurvey& survey = SurveyGpus();
  const std::string name = NameGpu(survey, survey.device);
  const bool has_all = survey.gpus[survey.device].card.has_tf32_and_bf16();
  Precision precision =
      has_all && options.precision != Precision::kFp32 ? options.gpu_precision : Precision::kFp32;
  if (options.tf32) precision = Precision::kTf32;
  if (options.precision && NeedsGpu(*options.precision)) precision = *options.precision;
  if (NeedsGpu(precision) && !has_all) {
    LogWarning("{} has no effect on {}, as it needs capability 8.0",
               NamePrecision(options, precision), name);
    precision = Precision::kFp32;
  }
  const char* suffix = precision == Precision::kTf32   ? " with TF32"
                       : precision == Precision::kBf16 ? " with bf16"
                                                       : "";
  auto backend = WithContext("cannot start " + name, [&] {
    return survey.module->MakeBackend(survey.device, precision, name + suffix);
  });
  LogInfo("using {}", DescribeChoice(survey));
  if (options.precision == Precision::kInt16 &&
      !(options.tf32 && options.use_gpu == UseGpu::kOptional)) {
    LogWarning(
        "--precision=int16 has no effect on a GPU; tf32 and bf16 are its counterparts there");
  }
  return backend;
}

// Nothing if there is no GPU to use, once it has said why.
std::unique_ptr<Backend> TryGpu(const BackendOptions& options) {
  const GpuSurvey& survey = SurveyGpus();
  if (survey.usable()) {
    try {
      return OpenGpu(options);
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

std::unique_ptr<Backend> OpenCpu(const BackendOptions& options) {
  Precision precision =
      options.int8 ? Precision::kInt8 : options.precision.value_or(Precision::kFp32);
  if (options.use_gpu == UseGpu::kNo && (options.tf32 || NeedsGpu(precision))) {
    LogWarning("{} has no effect with --use-gpu=no",
               NamePrecision(options, options.tf32 ? Precision::kTf32 : precision));
  } else if (NeedsGpu(precision)) {
    LogWarning("--precision={} has no effect on the CPU", EnumName(precision));
  } else if (precision == Precision::kInt16 && !CpuBackend::Offers(precision)) {
    LogWarning("--precision=int16 has no effect without AVX2");
  }
  if (NeedsGpu(precision) || (!options.precision && !options.int8))
    precision = options.cpu_precision;
  if (!CpuBackend::Offers(precision)) precision = Precision::kFp32;
  return std::make_unique<CpuBackend>(options.num_threads, precision);
}

size_t MemoryCap(const std::string& text) {
  const std::optional<size_t> cap = text.empty() ? SIZE_MAX : ParseBytes(text);
  if (!cap) throw UsageError("--max-memory must be a size such as 2G or 500M, not '{}'", text);
  return *cap;
}

}  // namespace

void BackendOptions::RegisterPrecision(Options& options) {
  options.Add("precision", &precision,
              pass == Pass::kInference
                  ? "The precision of matrix products: fp32; on a CPU, the faster int16 or int8; "
                    "on a GPU of compute capability 8.0 or more, the faster tf32 or bf16. auto is "
                    "int8 for a quantised or pretrained model on a CPU, tf32 for a pretrained "
                    "model on a GPU, and otherwise fp32."
                  : "The precision of matrix products: fp32; on a CPU, the faster int16; on a GPU "
                    "of compute capability 8.0 or more, the faster tf32 or bf16. Weights and sums "
                    "stay fp32. On a CPU with AVX2, auto is int16 for hearken train and for "
                    "net-train --fbank-config; otherwise it is fp32.");
  if (pass == Pass::kInference)
    options.Add("int8", &int8,
                "Run the network in 8-bit integers on the CPU, as --precision=int8 does.");
}

void BackendOptions::Register(Options& options) {
  options.Add("use-gpu", &use_gpu,
              "Run the network on an NVIDIA GPU: yes, no, or optional, which falls back on the CPU "
              "if no GPU is usable.");
  options.Add("num-threads", &num_threads,
              "The number of CPU threads; 0 for every core that this process may use.");
  RegisterPrecision(options);
  options.Add("tf32", &tf32,
              "If the network runs on a GPU, use TensorFloat-32 matrix products, as "
              "--precision=tf32 does.");
  options.Add("max-memory", &max_memory,
              "A cap on the memory of the network's weights and batches, on the GPU or the CPU, "
              "such as 2G. Batches are split to fit. By default, the memory that is free on the "
              "GPU, or on the machine and in its control group.");
}

void BackendOptions::Check() const {
  CheckThreadCount(num_threads);
  MemoryCap(max_memory);
  if (precision && precision != Precision::kFp32 &&
      ((int8 && precision != Precision::kInt8) || (tf32 && precision == Precision::kBf16))) {
    throw UsageError("give only one of --{} and --precision={}", int8 ? "int8" : "tf32",
                     EnumName(*precision));
  }
  if (wants_int8() && pass == Pass::kTraining) {
    throw UsageError("--precision=int8 cannot train; int16 is the fastest that can on a CPU");
  }
  if (use_gpu != UseGpu::kYes) return;
  if (wants_int8()) {
    throw UsageError("{} runs only on the CPU; leave out either that or --use-gpu=yes",
                     int8 ? "--int8" : "--precision=int8");
  }
  RequireGpu();
}

BackendOptions BackendOptions::ForWeights(Precision stored) const {
  BackendOptions options = *this;
  options.cpu_precision = stored;
  return options;
}

std::unique_ptr<Backend> OpenBackend(const BackendOptions& options) {
  options.Check();
  if (options.precision == Precision::kFp32 && (options.int8 || options.tf32)) {
    LogWarning("--{} overrides --precision=fp32", options.int8 ? "int8" : "tf32");
  }
  std::unique_ptr<Backend> backend;
  if (options.use_gpu == UseGpu::kYes) {
    backend = OpenGpu(options);
  } else if (options.use_gpu == UseGpu::kOptional && options.wants_int8() && !options.tf32) {
    LogInfo("using the CPU, as int8 runs only there");
  } else if (options.use_gpu == UseGpu::kOptional) {
    backend = TryGpu(options);
  }
  if (!backend) backend = OpenCpu(options);
  backend->LimitMemory(MemoryCap(options.max_memory));
  return backend;
}

// It asks only the driver, as a survey would cost seconds.
void MentionGpu(const BackendOptions& options, const Options& parsed) {
  if (parsed.WasSet("use-gpu") || options.wants_int8() || FindCudaModule().empty()) return;
  const std::vector<GpuCard> cards = QueryGpuDriver().cards;
  if (cards.empty()) return;
  LogInfo("using the CPU, though this machine has a GPU ({}); --use-gpu=yes takes it",
          cards[0].name);
}

}  // namespace hearken
