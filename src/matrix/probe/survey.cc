#include "matrix/probe/survey.h"

#include <dlfcn.h>

#include <algorithm>
#include <numeric>

#include "base/build-info.h"

namespace hearken {
namespace {

std::optional<int> assigned_gpu;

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

bool Measure(GpuSurvey& survey) {
  constexpr int kNoDevice = 100;
  int count = 0;
  if (!Passes(survey, survey.module->CountDevices(count))) return false;
  if (count == 0) return Passes(survey, {kNoDevice, ""});
  survey.gpus.assign(count, {});
  for (int device = 0; device < count; ++device) {
    SurveyedGpu& gpu = survey.gpus[device];
    size_t bytes = 0;
    gpu.status = survey.module->Identify(device, gpu.card);
    if (assigned_gpu && device != *assigned_gpu % count) continue;
    if (gpu.status.ok()) gpu.status = survey.module->MeasureFreeMemory(device, bytes);
    if (!gpu.status.ok()) continue;
    gpu.free_bytes = bytes;
    // Other jobs may be waiting for this card's memory, or to have it to themselves.
    if (count > 1) survey.module->Release(device);
  }
  return true;
}

bool Choose(GpuSurvey& survey) {
  std::vector<int> order(survey.gpus.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return survey.gpus[i].free_bytes; });
  if (assigned_gpu) order = {*assigned_gpu % static_cast<int>(order.size())};
  for (const int device : order) {
    GpuStatus& status = survey.gpus[device].status;
    if (!status.ok()) continue;
    status = survey.module->RunProbeKernel(device);
    if (status.ok()) {
      survey.device = device;
      return true;
    }
    survey.module->Release(device);
  }
  survey.device = order.front();
  return Passes(survey, survey.gpus[survey.device].status);
}

}  // namespace

void AssignGpu(int index) { assigned_gpu = index; }

const GpuSurvey& SurveyGpus() {
  static const GpuSurvey result = [] {
    GpuSurvey survey;
    if (IsWorthLoading(survey) && Load(survey) && Measure(survey)) Choose(survey);
    return survey;
  }();
  return result;
}

}  // namespace hearken
