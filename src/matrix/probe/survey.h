#pragma once
#include <optional>
#include <string>
#include <vector>

#include "matrix/probe/driver.h"
#include "matrix/probe/module-file.h"
#include "matrix/probe/module.h"
#include "matrix/probe/verdict.h"

namespace hearken {

enum class GpuObstacle {
  kNone,
  kNoModule,
  kNoDriver,
  kUnloadable,    // `detail` is the dynamic linker's message.
  kOtherVersion,  // `detail` is the module's version.
  kCudaError,     // See `status`.
  kSelfCheck,     // See the device's verdict.
};

struct SurveyedGpu {
  GpuCard card;
  std::optional<size_t> free_bytes;
  GpuStatus status;  // Of the first call that failed on it.
  std::optional<GpuVerdict> verdict = {};

  bool has_failed() const { return !status.ok() || (verdict && !verdict->passed()); }
};

// All that was learned in trying to run a kernel.
struct GpuSurvey {
  std::string module_path;
  std::optional<CudaManifest> manifest;
  GpuDriver driver;
  std::vector<SurveyedGpu> gpus;

  GpuObstacle obstacle = GpuObstacle::kNone;
  std::string detail;
  GpuStatus status;
  // The GPU that was chosen, or the one that `status` is about; -1 if there is neither.
  int device = -1;
  CudaModule* module = nullptr;

  bool usable() const { return obstacle == GpuObstacle::kNone; }
  // Ends our context on the card, unless it is our host's too.
  void Release(int card) const {
    if (card >= std::ssize(driver.was_open) || !driver.was_open[card]) module->Release(card);
  }
};

// Loads the module and chooses, of the GPUs that pass the probe and the self-check, the one with
// the most free memory. The first call does the work, so a process keeps to one GPU.
const GpuSurvey& SurveyGpus();

// Before the survey: makes it use only this GPU, counting round those that are visible. Ranks that
// start together would otherwise all choose the same one.
void AssignGpu(int index);

// Before the survey, in the self-check itself and in tests of the kernels.
void SkipGpuSelfCheck();

}  // namespace hearken
