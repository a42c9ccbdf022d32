#include "matrix/probe/driver.h"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <fstream>

namespace hearken {
namespace {

// Values of CUdevice_attribute and CUresult. We declare what we call, to need no CUDA header.
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kSymbolNotFound = 500;

template <typename... Args>
int Call(void* library, const char* name, Args... args) {
  const auto function = reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
  return function == nullptr ? kSymbolNotFound : function(args...);
}

GpuCard Identify(void* library, int index) {
  int device = 0;
  int major = 0;
  int minor = 0;
  std::array<char, 256> name{};
  Call(library, "cuDeviceGet", &device, index);
  Call(library, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  Call(library, "cuDeviceGetAttribute", &major, kCapabilityMajor, device);
  Call(library, "cuDeviceGetAttribute", &minor, kCapabilityMinor, device);
  return {name.data(), 10 * major + minor};
}

bool IsOpen(void* library, int index) {
  int device = 0;
  unsigned flags = 0;
  int is_active = 0;
  Call(library, "cuDeviceGet", &device, index);
  Call(library, "cuDevicePrimaryCtxGetState", device, &flags, &is_active);
  return is_active != 0;
}

std::atomic<void*> started_driver = nullptr;
thread_local int open_scopes = 0;
thread_local void* host_context = nullptr;

void NoteHostContext() {
  if (void* library = started_driver) Call(library, "cuCtxGetCurrent", &host_context);
}

}  // namespace

HostContextScope::HostContextScope() {
  if (open_scopes++ == 0) NoteHostContext();
}

HostContextScope::~HostContextScope() {
  if (--open_scopes == 0 && host_context != nullptr)
    Call(started_driver, "cuCtxSetCurrent", host_context);
}

GpuDriver QueryGpuDriver() {
  GpuDriver driver;
  // Never closed: a driver that has started cannot be unloaded.
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return driver;
  driver.found = true;
  std::ifstream("/sys/module/nvidia/version") >> driver.release;
  Call(library, "cuDriverGetVersion", &driver.cuda_version);

  int count = 0;
  int code = Call(library, "cuInit", 0U);
  if (code == 0) code = Call(library, "cuDeviceGetCount", &count);
  if (code != 0) {
    const char* text = nullptr;
    Call(library, "cuGetErrorString", code, &text);
    driver.status = {code, text == nullptr ? "" : text};
  }
  for (int index = 0; index < count; ++index) {
    driver.cards.push_back(Identify(library, index));
    driver.was_open.push_back(IsOpen(library, index));
  }
  // For a scope that began before this.
  if (count > 0) started_driver = library;
  NoteHostContext();
  return driver;
}

}  // namespace hearken
