#include "matrix/probe/survey.h"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>
#include <utility>

#include "base/build-info.h"
#include "matrix/probe/machine-lock.h"

namespace hearken {
namespace {

std::optional<int> assigned_gpu;
bool skips_self_check = false;

// The steps of a survey return false once they have met an obstacle.
bool Stop(GpuSurvey& survey, GpuObstacle obstacle, std::string detail = "") {
  survey.obstacle = obstacle;
  survey.detail = std::move(detail);
  return false;
}

bool Passes(GpuSurvey& survey, const GpuStatus& status) {
  survey.status = status;
  return status.ok() || Stop(survey, GpuObstacle::kCudaError);
}

// Loading cuBLAS costs 0.1 s and 200 MB, which a machine with no GPU is spared.
bool IsWorthLoading(GpuSurvey& survey) {
  survey.module_path = FindCudaModule();
  survey.manifest = ReadCudaManifest(survey.module_path);
  // A module that nvcc did not build, such as the emulated one, brings its own devices.
  if (!survey.module_path.empty() && !survey.manifest) return true;
  survey.driver = QueryGpuDriver();
  for (const GpuCard& card : survey.driver.cards) survey.gpus.push_back({card, {}, {}});
  if (survey.module_path.empty()) return Stop(survey, GpuObstacle::kNoModule);
  if (!survey.driver.found) return Stop(survey, GpuObstacle::kNoDriver);
  return Passes(survey, survey.driver.status);
}

bool Load(GpuSurvey& survey) {
  // Never closed: the backends and errors that it makes point into it.
  void* library = dlopen(survey.module_path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Stop(survey, GpuObstacle::kUnloadable, dlerror());
  const auto version =
      reinterpret_cast<decltype(&HearkenCudaVersion)>(dlsym(library, "HearkenCudaVersion"));
  const auto module =
      reinterpret_cast<decltype(&HearkenCudaModule)>(dlsym(library, "HearkenCudaModule"));
  if (version == nullptr || module == nullptr) {
    return Stop(survey, GpuObstacle::kUnloadable, "it is not Hearken's CUDA module");
  }
  if (std::string_view(version()) != BuildVersion()) {
    return Stop(survey, GpuObstacle::kOtherVersion, version());
  }
  survey.module = module();
  return true;
}

bool Identify(GpuSurvey& survey) {
  constexpr int kNoDevice = 100;
  int count = 0;
  if (!Passes(survey, survey.module->CountDevices(count))) return false;
  if (count == 0) return Passes(survey, {kNoDevice, ""});
  survey.gpus.assign(count, {});
  for (int device = 0; device < count; ++device)
    survey.gpus[device].status = survey.module->Identify(device, survey.gpus[device].card);
  return true;
}

// Opens each card once, and leaves open only the freest that runs a kernel: other jobs may be
// waiting for a card's memory, or to have it to themselves.
std::optional<int> OpenFreest(GpuSurvey& survey, const std::vector<int>& devices) {
  std::optional<int> best;
  for (const int device : devices) {
    SurveyedGpu& gpu = survey.gpus[device];
    if (gpu.has_failed()) continue;
    size_t bytes = 0;
    gpu.status = survey.module->MeasureFreeMemory(device, bytes);
    if (!gpu.status.ok()) continue;
    gpu.free_bytes = bytes;
    const bool is_freer = !best || gpu.free_bytes > survey.gpus[*best].free_bytes;
    if (is_freer) gpu.status = survey.module->RunProbeKernel(device);
    const std::optional<int> spare =
        is_freer && gpu.status.ok() ? std::exchange(best, device) : device;
    if (spare) survey.Release(*spare);
  }
  return best;
}

// Returns whether the card has passed, and is still open.
bool PassesSelfCheck(GpuSurvey& survey, int device) {
  SurveyedGpu& gpu = survey.gpus[device];
  if (skips_self_check || gpu.verdict) return true;
  const GpuSelfCheck check(survey, device);
  gpu.verdict = check.Recall();
  if (gpu.verdict && gpu.verdict->passed()) return true;
  survey.Release(device);
  if (!gpu.verdict) gpu.verdict = check.Run();
  return false;
}

// In exclusive mode, a card is also taken while another program only looks at it, or is ending.
// Returns whether there is such a card to try again.
bool WaitForReserved(GpuSurvey& survey) {
  constexpr int kDevicesUnavailable = 46;
  bool has_any = false;
  for (SurveyedGpu& gpu : survey.gpus) {
    if (gpu.status.code != kDevicesUnavailable) continue;
    gpu.status = {};
    has_any = true;
  }
  if (has_any) std::this_thread::sleep_for(std::chrono::milliseconds(500));
  return has_any;
}

// Jobs that start together choose in turn. Each then finds the context of the last on its card.
bool Choose(GpuSurvey& survey) {
  std::vector<int> devices(survey.gpus.size());
  std::iota(devices.begin(), devices.end(), 0);
  if (assigned_gpu) devices = {*assigned_gpu % static_cast<int>(devices.size())};
  for (int retries = 4;;) {
    std::optional<MachineLock> lock;
    if (devices.size() > 1) lock.emplace("gpu-choice");
    while (const std::optional<int> best = OpenFreest(survey, devices)) {
      if (!PassesSelfCheck(survey, *best)) continue;
      survey.device = *best;
      return true;
    }
    lock.reset();
    if (retries-- == 0 || !WaitForReserved(survey)) break;
  }
  survey.device =
      *std::ranges::max_element(devices, {}, [&](int i) { return survey.gpus[i].free_bytes; });
  return Passes(survey, survey.gpus[survey.device].status) && Stop(survey, GpuObstacle::kSelfCheck);
}

}  // namespace

void AssignGpu(int index) { assigned_gpu = index; }

void SkipGpuSelfCheck() { skips_self_check = true; }

const GpuSurvey& SurveyGpus() {
  static const GpuSurvey result = [] {
    GpuSurvey survey;
    if (IsWorthLoading(survey) && Load(survey) && Identify(survey)) Choose(survey);
    return survey;
  }();
  return result;
}

}  // namespace hearken
