#pragma once
#include <memory>
#include <optional>
#include <string_view>

#include "base/options.h"
#include "matrix/backend.h"

namespace hearken {

enum class UseGpu { kYes, kNo, kOptional };
constexpr std::string_view EnumNames(UseGpu) { return "yes no optional"; }

struct BackendOptions {
  UseGpu use_gpu = UseGpu::kNo;
  int num_threads = 0;
  std::optional<Precision> precision = {};  // By default that of the model's weights.
  bool tf32 =
      false;  // Unlike `precision`, it says nothing of the CPU that kOptional may fall back on.
  bool int8 = false;  // The same as Precision::kInt8.
  std::string max_memory = {};
  // These are the tool's, and no options.
  Pass pass = Pass::kInference;
  // Without `precision`, on a device that offers it.
  Precision cpu_precision = Precision::kFp32;
  Precision gpu_precision = Precision::kFp32;

  void Register(Options& options);
  // Those that a CPU of the library has a use for, but for the threads.
  void RegisterPrecision(Options& options);
  // Throws UsageError, or the diagnosis of a GPU that is required and unusable. Tools call this or
  // OpenBackend before they read any data.
  void Check() const;

  bool wants_int8() const { return int8 || precision == Precision::kInt8; }
  // These options for a model whose weights are stored in that precision. A GPU widens them.
  BackendOptions ForWeights(Precision stored) const;
};

std::unique_ptr<Backend> OpenBackend(const BackendOptions& options);

// For a command that stays on the CPU because --use-gpu was left out: names a GPU that it could
// use.
void MentionGpu(const BackendOptions& options, const Options& parsed);

}  // namespace hearken
