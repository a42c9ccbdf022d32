#include "matrix/probe/diagnosis.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/build-info.h"
#include "base/environment.h"
#include "base/host-memory.h"
#include "base/installation.h"
#include "base/strings.h"

namespace hearken {
namespace {

// The runtime's cudaError_t and the driver's CUresult agree on these.
enum ErrorCode {
  kOutOfMemory = 2,
  kStubLibrary = 34,
  kInsufficientDriver = 35,
  kDevicesUnavailable = 46,
  kInvalidDeviceFunction = 98,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kNoKernelImage = 209,
  kJitCompilerNotFound = 221,
  kUnsupportedPtxVersion = 222,
  kJitCompilationDisabled = 223,
  kSymbolNotFound = 500,
  kSystemNotReady = 802,
  kSystemDriverMismatch = 803,
  kCompatNotSupported = 804,
};

constexpr int kOldestCapability = 50;  // Of CUDA 12.0, the oldest toolkit that we support.
constexpr int kOldestToolkit = 12000;
constexpr std::string_view kOtherNvcc = "NVCC=/usr/local/cuda-{}/bin/nvcc";

std::string Capability(int number) { return fmt::format("{}.{}", number / 10, number % 10); }
std::string Version(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

std::string Capabilities(const std::vector<int>& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ", ") + Capability(number);
  return text.empty() ? "none" : text;
}

std::string ErrorText(const GpuStatus& status) {
  return fmt::format("CUDA error {}{}{}", status.code, status.text.empty() ? "" : ": ",
                     status.text);
}

// Builds again with the same nvcc.
std::string Rebuild(const GpuSurvey& survey) {
  const std::string nvcc = survey.manifest ? survey.manifest->nvcc : "nvcc";
  return MakeCommand() + (nvcc == "nvcc" ? "" : " NVCC=" + ShellQuote(nvcc));
}

// Builds again with another toolkit, in the folder that NVIDIA's installers give it.
std::string RebuildWith(int toolkit) {
  return MakeCommand() + ' ' + fmt::format(kOtherNvcc, Version(toolkit));
}

// Keeps the capabilities that the build has, since other nodes may share it.
std::string ArchitecturesWith(const CudaManifest& manifest, int capability) {
  std::set<int> all(manifest.machine_code.begin(), manifest.machine_code.end());
  all.insert(capability);
  std::string list;
  for (const int number : all) list += (list.empty() ? "" : " ") + std::to_string(number);
  return fmt::format(" CUDA_ARCH=\"{}\"", list);
}

// Of what this nvcc compiles for, the nearest at or below the card; 0 if there is none.
int NearestSupported(const CudaManifest& manifest, int capability) {
  const auto above = std::ranges::upper_bound(manifest.supported, capability);
  return above == manifest.supported.begin() ? 0 : *std::prev(above);
}

// For a card that the build's toolkit has dropped.
GpuDiagnosis CardTooOld(const GpuSurvey& survey, int device) {
  constexpr int kLastOfTwelve = 12090;
  const int capability = survey.gpus[device].card.capability;
  const std::string cause = fmt::format("{} is too old for CUDA {}, which made this build",
                                        NameGpu(survey, device), Version(survey.manifest->toolkit));
  if (capability < kOldestCapability) {
    return {cause, "no toolkit that Hearken supports can use it, so pass --use-gpu=no", ""};
  }
  return {cause, "install a toolkit from 12.0 to 12.9, and build with it",
          fmt::format("{} CUDA_ARCH=\"{}\"", RebuildWith(kLastOfTwelve), capability)};
}

GpuDiagnosis NoCodeForCard(const GpuSurvey& survey) {
  const int target = NearestSupported(*survey.manifest, survey.gpus[survey.device].card.capability);
  if (target == 0) return CardTooOld(survey, survey.device);
  return {fmt::format("this build has no code for {}", NameGpu(survey, survey.device)),
          "compile for this card too",
          Rebuild(survey) + ArchitecturesWith(*survey.manifest, target)};
}

// The card has no machine code here, and the driver will not compile the PTX.
GpuDiagnosis PtxRefused(const GpuSurvey& survey) {
  const int capability = survey.gpus[survey.device].card.capability;
  const int target = NearestSupported(*survey.manifest, capability);
  const std::string cause = fmt::format(
      "this build has only PTX for {}, {}", NameGpu(survey, survey.device),
      survey.status.code == kUnsupportedPtxVersion ? "and that PTX is too new for the driver"
      : survey.status.code == kJitCompilerNotFound
          ? "and the driver's PTX compiler, libnvidia-ptxjitcompiler, is missing"
          : "and CUDA_DISABLE_PTX_JIT forbids compiling it");
  if (target / 10 != capability / 10) {
    return {
        cause, "install a toolkit that knows this card, and build with it",
        fmt::format("{} CUDA_ARCH=\"{}\"", RebuildWith(survey.driver.cuda_version), capability)};
  }
  return {cause, "compile machine code for this card",
          Rebuild(survey) + ArchitecturesWith(*survey.manifest, target)};
}

GpuDiagnosis DriverTooOld(const GpuSurvey& survey) {
  const int toolkit = survey.manifest->toolkit;
  const int limit = survey.driver.cuda_version;
  // An update of the driver would not help such a card.
  if (!survey.gpus.empty() &&
      std::ranges::all_of(survey.gpus,
                          [&](const SurveyedGpu& gpu) {
                            return NearestSupported(*survey.manifest, gpu.card.capability) == 0;
                          }) &&
      limit >= kOldestToolkit) {
    return CardTooOld(survey, 0);
  }
  const std::string cause = fmt::format("the driver supports CUDA {}, but this build needs {}",
                                        Version(limit), Version(toolkit / 1000 * 1000));
  const std::string update = toolkit / 1000 == 12   ? "update the driver to release 525 or newer"
                             : toolkit / 1000 == 13 ? "update the driver to release 580 or newer"
                                                    : "update the driver";
  if (limit < kOldestToolkit) return {cause, update + ", and check it", "nvidia-smi"};
  return {cause, fmt::format("{}, or install CUDA {} and build with it", update, Version(limit)),
          RebuildWith(limit)};
}

GpuDiagnosis NoDevice() {
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return {
        fmt::format("the driver finds no GPU with CUDA_VISIBLE_DEVICES='{}'", Printable(visible)),
        "ask your scheduler for a GPU, or show them all", "unset CUDA_VISIBLE_DEVICES"};
  }
  return {"the driver finds no GPU",
          "run on a node that has one (in a container, with --gpus all); this lists them",
          "nvidia-smi -L"};
}

GpuDiagnosis NoDriver(std::string cause) {
  return {std::move(cause),
          "install NVIDIA's driver (in a container, run with --gpus all), and check it",
          "nvidia-smi"};
}

std::string DropFromLibraryPath(std::string_view part) {
  return fmt::format(
      "export LD_LIBRARY_PATH=$(tr : '\\n' <<<\"$LD_LIBRARY_PATH\" | grep -v {} | paste -sd :)",
      part);
}

std::optional<size_t> AddressSpaceLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

// CUDA reserves far more addresses than it uses.
GpuDiagnosis NoHostMemory() {
  if (const std::optional<size_t> limit = AddressSpaceLimit()) {
    return {fmt::format("CUDA finds no memory under this job's address space limit of {}",
                        FormatBytes(*limit)),
            "lift the limit, which a scheduler may set (h_vmem in Grid Engine)",
            "ulimit -v unlimited"};
  }
  return {"the driver finds too little of the host's memory to start",
          "give the job more memory, or stop others; this shows what is free", "free -h"};
}

GpuDiagnosis SelfCheckFailed(const GpuSurvey& survey) {
  const GpuVerdict verdict = survey.gpus[survey.device].verdict.value_or(GpuVerdict());
  const std::string name = NameGpu(survey, survey.device);
  const std::string report = "hearken doctor --gpu-report gpu-report.txt";
  if (!verdict.is_final) {
    const std::string cause =
        fmt::format("the self-check of {} did not finish, at {}", name, verdict.fault);
    const auto mentions = [&](const char* words) {
      return verdict.fault.find(words) != std::string::npos;
    };
    if (mentions("out of memory") || mentions("cannot allocate") || mentions("GPU is full"))
      return {cause, "wait for the other jobs or stop them; this lists them", "nvidia-smi"};
    if (mentions("still running"))
      return {cause, "if the card is only slow or busy, give it longer",
              "export HEARKEN_GPU_CHECK_SECONDS=600"};
    return {cause, "try again, and if that fails too, send this report to Hearken's developers",
            report};
  }
  return {fmt::format("{} fails its self-check, at {}", name, verdict.fault),
          "try another driver or toolkit, and send this report to Hearken's developers", report};
}

GpuDiagnosis CudaFailed(const GpuSurvey& survey) {
  const bool knows_card = survey.manifest && survey.device >= 0;
  switch (survey.status.code) {
    case kNoDevice:
    case kInvalidDevice:
      return NoDevice();
    case kStubLibrary:
      return {"libcuda.so.1 is the toolkit's stub, not a driver",
              "take the stubs folder off the library path", DropFromLibraryPath("/stubs")};
    case kSystemNotReady:
      return {
          "NVIDIA's Fabric Manager, which GPUs that are joined by NVSwitch need, is not running",
          "install the release of it that matches the driver, and start it",
          "sudo systemctl start nvidia-fabricmanager"};
    case kCompatNotSupported:
      return {
          "libcuda.so.1 is from CUDA's forward compatibility folder, which this card cannot use",
          "take that folder off the library path, and out of /etc/ld.so.conf.d",
          DropFromLibraryPath("/compat")};
    case kSystemDriverMismatch:
      return {"the driver's library and its kernel module are of different releases",
              "restart the machine, as a driver update needs", "sudo reboot"};
    case kOutOfMemory:
      if (survey.device < 0 || AddressSpaceLimit()) return NoHostMemory();
      [[fallthrough]];
    case kDevicesUnavailable:
      return {"every GPU is full, or reserved by another process",
              "wait for the other jobs or stop them; this lists them", "nvidia-smi"};
    case kInsufficientDriver:
      if (survey.manifest) return DriverTooOld(survey);
      break;
    case kNoKernelImage:
    case kInvalidDeviceFunction:
    case kSymbolNotFound:
      if (knows_card) return NoCodeForCard(survey);
      break;
    case kJitCompilerNotFound:
    case kUnsupportedPtxVersion:
    case kJitCompilationDisabled:
      if (knows_card) return PtxRefused(survey);
      break;
    default:
      break;
  }
  return {survey.device < 0 ? "CUDA does not start" : "a test kernel fails",
          "check the card and its driver", "nvidia-smi -q"};
}

GpuDiagnosis Unloadable(const GpuSurvey& survey) {
  // The dynamic linker begins with the name of the file that it could not open.
  const std::string file = survey.detail.substr(0, survey.detail.find(": "));
  if (survey.manifest && file.starts_with("libcu")) {
    const std::string toolkit = Version(survey.manifest->toolkit);
    return {fmt::format("the library {} is missing", file),
            fmt::format("install the libraries of CUDA {} here, or name their folder", toolkit),
            fmt::format("export LD_LIBRARY_PATH=/usr/local/cuda-{}/lib64"
                        "${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                        toolkit)};
  }
  return {fmt::format("the CUDA module does not load: {}", survey.detail), "build it again",
          fmt::format("rm -f {} && {}", ShellQuote(survey.module_path), Rebuild(survey))};
}

// A fault in a module that the user named is not one that make would fix.
GpuDiagnosis UnlessNamedByUser(const GpuSurvey& survey, GpuDiagnosis diagnosis) {
  if (EnvironmentVariable("HEARKEN_CUDA_MODULE").empty() || survey.detail.starts_with("libcu"))
    return diagnosis;
  return {diagnosis.cause, "correct HEARKEN_CUDA_MODULE, or use this build's own module",
          "unset HEARKEN_CUDA_MODULE"};
}

std::string DescribeGpus(const GpuSurvey& survey) {
  std::string text;
  for (size_t device = 0; device < survey.gpus.size(); ++device) {
    const SurveyedGpu& gpu = survey.gpus[device];
    text += ReportLine(
        fmt::format("GPU {}:", device),
        fmt::format("{}, capability {}{}{}", gpu.card.name, Capability(gpu.card.capability),
                    gpu.free_bytes ? ", " + FormatBytes(*gpu.free_bytes) + " free" : "",
                    gpu.status.ok() ? "" : "; " + ErrorText(gpu.status)));
    if (!gpu.verdict) continue;
    text += ReportLine("Check:", gpu.verdict->passed() ? std::string(kCheckPassed)
                                                       : "failed at " + gpu.verdict->fault);
    if (!gpu.verdict->path.empty())
      text += ReportLine("", fmt::format("to check again, remove {}", gpu.verdict->path));
  }
  if (!text.empty()) return text;
  const bool has_looked = survey.driver.status.ok() || survey.driver.status.code == kNoDevice;
  return ReportLine("GPU:", has_looked ? "none found" : "unknown, as the driver does not start");
}

std::string DescribeBuild(const GpuSurvey& survey) {
  if (survey.module_path.empty()) return ReportLine("Build:", "CPU only");
  std::string module = ReportLine("Module:", survey.module_path);
  if (!survey.manifest) return module;
  return ReportLine("Build:", fmt::format("machine code for {}; PTX for {}; made with CUDA {}",
                                          Capabilities(survey.manifest->machine_code),
                                          Capabilities(survey.manifest->ptx),
                                          Version(survey.manifest->toolkit))) +
         module;
}

std::string DescribeDriver(const GpuSurvey& survey) {
  const GpuDriver& driver = survey.driver;
  if (!survey.module_path.empty() && !survey.manifest) return "";
  if (!driver.found) return ReportLine("Driver:", "none found");
  const bool failed = !survey.status.ok() && survey.device < 0;
  return ReportLine(
      "Driver:",
      fmt::format("{}supports CUDA {}{}", driver.release.empty() ? "" : driver.release + ", ",
                  driver.cuda_version > 0 ? Version(driver.cuda_version) : "?",
                  failed ? "; " + ErrorText(survey.status) : ""));
}

}  // namespace

GpuDiagnosis Diagnose(const GpuSurvey& survey) {
  switch (survey.obstacle) {
    case GpuObstacle::kNoModule:
      return {"this build is for the CPU only",
              "install the CUDA toolkit, put its nvcc on the PATH, and build again",
              MakeCommand() + " CUDA=yes"};
    case GpuObstacle::kNoDriver:
      return NoDriver("this machine has no NVIDIA driver (libcuda.so.1)");
    case GpuObstacle::kUnloadable:
      return UnlessNamedByUser(survey, Unloadable(survey));
    case GpuObstacle::kOtherVersion:
      return UnlessNamedByUser(
          survey, {fmt::format("the CUDA module is from build {}, but this tool is from {}",
                               Printable(survey.detail), BuildVersion()),
                   "build them together", Rebuild(survey)});
    case GpuObstacle::kSelfCheck:
      return SelfCheckFailed(survey);
    default:
      HEARKEN_CHECK(survey.obstacle == GpuObstacle::kCudaError);
      return CudaFailed(survey);
  }
}

std::string DescribeSurvey(const GpuSurvey& survey) {
  std::string text = DescribeGpus(survey) + DescribeBuild(survey) + DescribeDriver(survey);
  if (survey.usable()) return text;
  const GpuDiagnosis diagnosis = Diagnose(survey);
  return text + ReportFix(diagnosis.remedy, diagnosis.command);
}

std::string NameGpu(const GpuSurvey& survey, int device) {
  const GpuCard& card = survey.gpus[device].card;
  return fmt::format("GPU {} ({}, capability {})", device, card.name, Capability(card.capability));
}

std::string DescribeChoice(const GpuSurvey& survey) {
  std::string others;
  size_t usable = 0;
  for (size_t device = 0; device < survey.gpus.size(); ++device) {
    const SurveyedGpu& gpu = survey.gpus[device];
    if (!gpu.has_failed())
      ++usable;
    else
      others += fmt::format("; GPU {} {}", device,
                            gpu.status.ok() ? "did not pass its self-check"
                                            : fmt::format("gives CUDA error {}", gpu.status.code));
  }
  const std::string free = FormatBytes(survey.gpus[survey.device].free_bytes.value_or(0));
  const std::string name = NameGpu(survey, survey.device);
  const std::string place = usable > 1       ? fmt::format("the freest of {}", usable)
                            : others.empty() ? "the only one"
                                             : "the only one that works";
  return fmt::format("{}, {}, with {} free{}", name, place, free, others);
}

}  // namespace hearken
