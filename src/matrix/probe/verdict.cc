#include "matrix/probe/verdict.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/build-info.h"
#include "base/checksum.h"
#include "base/child-process.h"
#include "base/installation.h"
#include "base/log.h"
#include "base/strings.h"
#include "matrix/probe/diagnosis.h"
#include "matrix/probe/machine-lock.h"

namespace hearken {
namespace {

// Empty if it cannot be read.
std::string Contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Those of NVIDIA's variables that change the code or the arithmetic.
std::string DescribeOverrides() {
  std::string text;
  for (const char* name :
       {"CUDA_FORCE_PTX_JIT", "NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION"}) {
    if (const char* value = std::getenv(name))
      text += fmt::format("; {}={}", name, Printable(value));
  }
  return text;
}

double TimeLimit() {
  const char* text = std::getenv("HEARKEN_GPU_CHECK_SECONDS");
  const double seconds = text == nullptr ? 120 : ParseNumber<double>(text).value_or(0);
  if (!(seconds > 0))
    throw Error("HEARKEN_GPU_CHECK_SECONDS must be a number above 0, not '{}'", Printable(text));
  return seconds;
}

GpuVerdict Judge(const ChildOutcome& child, double seconds) {
  std::string_view op = "its start";
  std::string_view error = "it gave no verdict";
  for (std::string_view line : Split(child.output, '\n')) {
    if (line == kCheckPassed) return {};
    if (line.starts_with(kCheckLineStart)) {
      line.remove_prefix(kCheckLineStart.size());
      op = line.substr(0, line.find(':'));
    }
    if (const size_t place = line.find(kCheckFailed); place != std::string_view::npos)
      return {fmt::format("{}: {}", op, line.substr(place + kCheckFailed.size()))};
    if (const size_t place = line.find("error");
        place != std::string_view::npos && !line.starts_with(' '))
      error = line.substr(place);
  }
  if (child.timed_out)
    return {fmt::format("{}: it was still running after {:g} s", op, seconds), false};
  if (child.signal != 0)
    return {fmt::format("{}: it was ended by signal {} ({})", op, child.signal,
                        strsignal(child.signal)),
            false};
  if (error.starts_with("error: ")) error.remove_prefix(std::strlen("error: "));
  return {fmt::format("{}: {}", op, error.substr(0, error.find(';'))), false};
}

}  // namespace

// The file has the subject and then the verdict, a line each. No other build reads it.
GpuSelfCheck::GpuSelfCheck(const GpuSurvey& survey, int device)
    : survey_(survey),
      device_(device),
      subject_(fmt::format(
          "version 1; {} {}; driver {} for CUDA {}; {}; build {}, module {:08x}{}\n",
          survey.gpus[device].card.name, survey.gpus[device].card.uuid, survey.driver.release,
          survey.driver.cuda_version, survey.module->DescribeLibraries(), BuildVersion(),
          Crc32(Contents(survey.module_path)), DescribeOverrides())) {
  try {
    path_ = fmt::format("{}/gpu/{:08x}.txt", CacheDirectory(), Crc32(subject_));
  } catch (const Error&) {
    // Each run then checks for itself.
  }
}

std::optional<GpuVerdict> GpuSelfCheck::Recall() const {
  const std::string text = Contents(path_);
  if (!text.starts_with(subject_) || !text.ends_with('\n')) return std::nullopt;
  const std::string_view line = Trim(std::string_view{text}.substr(subject_.size()));
  if (line == kCheckPassed) return GpuVerdict{"", true, path_};
  if (!line.starts_with(kCheckFailed)) return std::nullopt;
  return GpuVerdict{std::string(line.substr(kCheckFailed.size())), true, path_};
}

void GpuSelfCheck::Keep(GpuVerdict& verdict) const {
  if (!verdict.is_final) return;
  if (!path_.empty()) {
    std::error_code failure;
    std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), failure);
    const std::string draft = fmt::format("{}.{}", path_, getpid());
    std::ofstream file(draft);
    file << subject_ << (verdict.passed() ? kCheckPassed : kCheckFailed) << verdict.fault << '\n';
    file.close();
    if (file) std::filesystem::rename(draft, path_, failure);
    if (file && !failure) verdict.path = path_;
    std::filesystem::remove(draft, failure);
  }
  if (!verdict.path.empty()) return;
  LogWarning(
      "cannot write {}, so each run repeats the self-check; set HEARKEN_CACHE to a folder that can "
      "be written",
      path_.empty() ? "a cache" : path_);
}

GpuVerdict GpuSelfCheck::RunChild(bool with_timings, std::string& output) const {
  const double seconds = TimeLimit();
  const std::string tool = FindTool("gpu-self-check");
  if (tool.empty()) return {"the tool gpu-self-check is missing from this installation", false};
  try {
    const ChildOutcome child = hearken::RunChild(
        {tool, fmt::format("--device={}", device_), fmt::format("--timings={}", with_timings)},
        "HEARKEN_CUDA_MODULE=" + survey_.module_path, seconds);
    output = child.output;
    return Judge(child, seconds);
  } catch (const Error& error) {
    return {error.what(), false};
  }
}

GpuVerdict GpuSelfCheck::Run() const {
  const MachineLock lock(fmt::format("gpu-check-{:08x}", Crc32(subject_ + path_)));
  if (std::optional<GpuVerdict> known = Recall()) return *known;
  LogInfo("checking {} against the CPU, once for this card, driver and build",
          NameGpu(survey_, device_));
  std::string output;
  GpuVerdict verdict = RunChild(false, output);
  Keep(verdict);
  return verdict;
}

// A card that has failed once stays failed, since its fault may come and go.
std::string GpuSelfCheck::Report(GpuVerdict& verdict) const {
  survey_.Release(device_);
  std::string output;
  verdict = RunChild(true, output);
  if (!verdict.passed()) Keep(verdict);
  return subject_ + output + (output.ends_with('\n') ? "" : "\n");
}

}  // namespace hearken
