// Stands in for NVIDIA's driver and runtime under a module that nvcc built. It judges a launch by
// the code that is really in the module, and runs only the probe kernel. The calls that it lacks
// do nothing and succeed. The environment describes the machine:
//
//   STAND_IN_GPUS         "name,capability,free MiB;..."; a card with 0 free is reserved
//   STAND_IN_DRIVER       the newest toolkit that the driver knows, as in 12020
//   STAND_IN_INIT_ERROR   what starting the driver returns
//   STAND_IN_JIT_ERROR    what compiling PTX returns
//   STAND_IN_NO_CODE      what a launch returns if the module has no code for the card
//   STAND_IN_CONTEXTS     a folder in which jobs see each other's contexts, of 500 MiB each
//   STAND_IN_EXCLUSIVE    if 1, a card admits only one of those
//   STAND_IN_HOST_GPU     a card on which the process has a context of its own; to end it aborts,
//                         and to make it current again is logged
//   STAND_IN_LOG          a file that gets the name of the card of each context that is made
//
// It cannot run the self-check, so it passes that in its place once the card is open.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "matrix/probe/verdict.h"

namespace {

struct Card {
  std::string name;
  int capability = 0;
  size_t free_mebibytes = 0;
};

struct Kernel {
  const char* fat_binary;
  std::string name;
};

std::map<const void*, Kernel> kernels;
int current_device = 0;
cudaError_t last_error = cudaSuccess;

cudaError_t Result(int code) {
  if (code != cudaSuccess) last_error = static_cast<cudaError_t>(code);
  return static_cast<cudaError_t>(code);
}

int Setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoi(value);
}

std::vector<std::string> Fields(const char* text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream(text == nullptr ? "" : text);
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

std::vector<Card> VisibleCards() {
  std::vector<Card> cards;
  for (const std::string& card : Fields(std::getenv("STAND_IN_GPUS"), ';')) {
    const std::vector<std::string> fields = Fields(card.c_str(), ',');
    cards.push_back({fields.at(0), std::stoi(fields.at(1)), std::stoul(fields.at(2))});
  }
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  if (chosen == nullptr) return cards;
  std::vector<Card> visible;
  for (const std::string& number : Fields(chosen, ',')) {
    const size_t index = std::stoi(number);
    if (index >= cards.size()) break;
    visible.push_back(cards[index]);
  }
  return visible;
}

int DriverVersion() { return Setting("STAND_IN_DRIVER", CUDART_VERSION); }

int StartDriver() {
  return Setting("STAND_IN_INIT_ERROR", VisibleCards().empty() ? cudaErrorNoDevice : cudaSuccess);
}

template <typename T>
T At(const char* bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes + offset, sizeof(value));
  return value;
}

// The layout of a fat binary is not documented; this holds from CUDA 12.0 to 13.0.
int LoadCode(const char* fat_binary, int card) {
  constexpr uint16_t kPtx = 1;
  const char* entry = fat_binary + At<uint16_t>(fat_binary, 6);
  const char* end = entry + At<uint64_t>(fat_binary, 8);
  int verdict = Setting("STAND_IN_NO_CODE", cudaErrorNoKernelImageForDevice);
  for (; entry < end; entry += At<uint32_t>(entry, 4) + At<uint64_t>(entry, 8)) {
    const int target = At<int32_t>(entry, 28);
    if (target > card) continue;
    if (At<uint16_t>(entry, 0) == kPtx) {
      verdict = Setting("STAND_IN_JIT_ERROR", cudaSuccess);
    } else if (target / 10 == card / 10) {
      return cudaSuccess;
    }
  }
  return verdict;
}

cudaError_t Launch(const void* function, void** arguments) {
  const Kernel& kernel = kernels.at(function);
  const Card card = VisibleCards().at(current_device);
  if (const int code = LoadCode(kernel.fat_binary, card.capability)) return Result(code);
  if (kernel.name.find("ProbeKernel") == std::string::npos) return Result(cudaErrorNotSupported);
  **static_cast<int**>(arguments[0]) = *static_cast<int*>(arguments[1]);
  return cudaSuccess;
}

// A context is a lock on one of the first bytes of its card's file.
constexpr int kMostContexts = 64;
std::map<int, int> contexts;  // The descriptor of each device's.

int CountOtherContexts() {
  int count = 0;
  for (int place = 0; place < kMostContexts; ++place) {
    flock lock{F_WRLCK, SEEK_SET, place, 1, 0};
    count += fcntl(contexts.at(current_device), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  }
  return count;
}

bool OpenContext(int device) {
  if (contexts.contains(device)) return true;
  int file = -1;
  if (const char* folder = std::getenv("STAND_IN_CONTEXTS")) {
    file =
        open((folder + ("/" + std::to_string(device))).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    const int places = Setting("STAND_IN_EXCLUSIVE", 0) == 1 ? 1 : kMostContexts;
    for (flock lock{F_WRLCK, SEEK_SET, 0, 1, 0}; fcntl(file, F_SETLK, &lock) != 0;) {
      if (++lock.l_start < places) continue;
      close(file);
      return false;
    }
    usleep(50000);  // Jobs that start together then overlap, as on a card.
  }
  contexts[device] = file;
  if (const char* log = std::getenv("STAND_IN_LOG"))
    std::ofstream(log, std::ios::app) << VisibleCards().at(device).name << '\n';
  return true;
}

cudaError_t Allocate(void** memory, size_t bytes) {
  *memory = std::malloc(bytes);
  return Result(*memory == nullptr ? cudaErrorMemoryAllocation : cudaSuccess);
}

}  // namespace

// NOLINTBEGIN: NVIDIA chose these names and signatures.
extern "C" {

int StandInSucceed() { return 0; }

CUresult cuInit(unsigned) { return static_cast<CUresult>(StartDriver()); }

CUresult cuDriverGetVersion(int* version) {
  *version = DriverVersion();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(VisibleCards().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", VisibleCards().at(device).name.c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int capability = VisibleCards().at(device).capability;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = capability / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = capability % 10;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned*, int* active) {
  *active = device == Setting("STAND_IN_HOST_GPU", -1);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = Setting("STAND_IN_HOST_GPU", -1) < 0 ? nullptr : reinterpret_cast<CUcontext>(&kernels);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext) {
  if (const char* log = std::getenv("STAND_IN_LOG"))
    std::ofstream(log, std::ios::app) << "the host's\n";
  return CUDA_SUCCESS;
}

const char* cudaGetErrorString(cudaError_t code) {
  return code == cudaErrorNoKernelImageForDevice
             ? "no kernel image is available for execution on the device"
             : "an error of the stand-in";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  if (DriverVersion() / 1000 < CUDART_VERSION / 1000) return Result(cudaErrorInsufficientDriver);
  *count = static_cast<int>(VisibleCards().size());
  return Result(StartDriver());
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  cuDeviceGetName(properties->name, sizeof(properties->name), device);
  properties->major = VisibleCards().at(device).capability / 10;
  properties->minor = VisibleCards().at(device).capability % 10;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (VisibleCards().at(device).free_mebibytes == 0 || !OpenContext(device))
    return Result(cudaErrorDevicesUnavailable);
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  if (current_device == Setting("STAND_IN_HOST_GPU", -1)) std::abort();
  close(contexts.at(current_device));
  contexts.erase(current_device);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) {
  if (std::strcmp(program_invocation_short_name, "gpu-self-check") != 0) return cudaSuccess;
  std::puts(std::string(hearken::kCheckPassed).c_str());
  std::exit(EXIT_SUCCESS);
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total =
      (VisibleCards().at(current_device).free_mebibytes - size_t{500} * CountOtherContexts()) << 20;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) { return Allocate(memory, bytes); }
cudaError_t cudaMallocHost(void** memory, size_t bytes) { return Allocate(memory, bytes); }
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind) {
  std::memcpy(target, source, bytes);
  return cudaSuccess;
}

// What nvcc's host code calls. CUDA 12 launches with cudaLaunchKernel, and 13 with the last two.
void* __cudaRegisterFatBinary(const char* wrapper) { return At<void*>(wrapper, 8); }

void __cudaRegisterFunction(const char* fat_binary, const void* function, const char* name) {
  kernels[function] = {fat_binary, name};
}

cudaError_t cudaLaunchKernel(const void* function, dim3, dim3, void** arguments, size_t,
                             cudaStream_t) {
  return Launch(function, arguments);
}

cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3, dim3, void** arguments) {
  return Launch(kernel, arguments);
}
}
// NOLINTEND
