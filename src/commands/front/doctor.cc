#include "commands/front/doctor.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include "audio/libraries.h"
#include "base/build-info.h"
#include "base/host-memory.h"
#include "base/installation.h"
#include "base/log.h"
#include "base/simd-target.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "commands/front/commands.h"
#include "hub/libraries.h"
#include "io/input.h"
#include "io/output.h"
#include "matrix/cpu/gemm-engines.h"
#include "matrix/cpu/openblas.h"
#include "matrix/probe/diagnosis.h"

namespace hearken {
namespace {

struct Finding {
  std::string text;  // A headline, then ReportLines.
  bool faulty = false;
};

std::string NameFew(const std::vector<std::string>& names) {
  return NameSome({names.begin(), names.end()}, 3);
}

bool IsPresent(const BuiltTool& tool) { return access(tool.Path().c_str(), X_OK) == 0; }

Finding CheckTools() {
  const std::vector<BuiltTool> tools = ListBuiltTools();
  std::vector<std::string> missing;
  for (const BuiltTool& tool : tools) {
    if (!IsPresent(tool)) missing.push_back(tool.name);
  }
  const std::string text =
      fmt::format("{} of {} are in {}", tools.size() - missing.size(), tools.size(),
                  ProgramDirectory()) +
      ReportLine("Version:", fmt::format("{}, {}", BuildVersion(), BuildVariant()));
  if (missing.empty()) return {text};
  return {text + ReportLine("Missing:", NameFew(missing)) + ReportFix("build them", MakeCommand()),
          true};
}

std::string ProcessorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(Trim(line.substr(line.find(':') + 1)));
  }
  return "unnamed";
}

Finding CheckProcessor() {
  const std::string text = ProcessorName() +
                           ReportLine("Cores:", std::to_string(AvailableCores())) +
                           ReportLine("Memory:", FormatBytes(AvailableMemory()) + " available");
  try {
    std::vector<std::string> targets;
    for (const SimdTarget target : AvailableSimdTargets()) targets.emplace_back(EnumName(target));
    return {text + ReportLine("SIMD:", fmt::format("using {}, of {}", EnumName(CurrentSimdTarget()),
                                                   NameFew(targets)))};
  } catch (const Error& error) {
    return {text + ReportLine("SIMD:", error.what()) +
                ReportFix("leave the choice to Hearken", "unset HEARKEN_SIMD"),
            true};
  }
}

Finding CheckGemm() {
  try {
    return {cpu::DescribeGemm(cpu::GemmModeOfEnvironment())};
  } catch (const Error& error) {
    return {error.what(), true};
  }
}

struct Library {
  std::string path;  // Empty if the dynamic linker cannot find it.
  std::vector<std::string> users;
};

// The dynamic linker lists what a program would load, as "name => path (address)".
std::map<std::string, Library> TraceLibraries() {
  constexpr std::string_view kArrow = " => ";
  std::map<std::string, Library> libraries;
  for (const BuiltTool& tool : ListBuiltTools()) {
    if (!IsPresent(tool)) continue;
    Input trace(fmt::format("LD_TRACE_LOADED_OBJECTS=1 {} --help 2>/dev/null || true |",
                            ShellQuote(tool.Path())));
    for (std::string line; trace.ReadLine(line);) {
      const size_t arrow = line.find(kArrow);
      if (arrow == std::string::npos) continue;
      Library& library = libraries[std::string(Trim(line.substr(0, arrow)))];
      if (library.users.empty() || library.users.back() != tool.name) {
        library.users.push_back(tool.name);
      }
      const std::string place = line.substr(arrow + kArrow.size());
      if (place != "not found") library.path = place.substr(0, place.rfind(" ("));
    }
  }
  for (const LateLibrary& late : {kSndfile, kSoxr, kFfmpeg, cpu::kOpenBlas, kCurl, kCrypto}) {
    libraries[late.name] = {late.Path(), {late.purpose}};
  }
  return libraries;
}

Finding CheckLibraries() {
  const std::map<std::string, Library> libraries = TraceLibraries();
  std::string lines;
  size_t found = 0;
  for (const auto& [name, library] : libraries) {
    // The file behind the links has the version in its name.
    std::error_code ignored;
    lines += fmt::format("\n  {:<22} {}", name,
                         library.path.empty()
                             ? "missing; needed by " + NameFew(library.users)
                             : std::filesystem::canonical(library.path, ignored).string());
    if (!library.path.empty()) ++found;
  }
  const std::string text = fmt::format("{} of {} found{}", found, libraries.size(), lines);
  if (found == libraries.size()) return {text};
  const std::string clean = InstallationPrefix().empty() ? MakeCommand() + " clean && " : "";
  return {text + ReportFix("add their folder to LD_LIBRARY_PATH, or build again on this system",
                           clean + MakeCommand()),
          true};
}

Finding CheckGpu() {
  const GpuSurvey& survey = SurveyGpus();
  if (!survey.usable()) {
    return {"none can be used, as " + Diagnose(survey).cause + DescribeSurvey(survey),
            !survey.gpus.empty()};
  }
  try {
    survey.module->MakeBackend(survey.device, Precision::kFp32, "");
  } catch (const Error& error) {
    return {fmt::format("cannot start {}: {}{}", NameGpu(survey, survey.device), error.what(),
                        DescribeSurvey(survey)),
            true};
  }
  return {"--use-gpu=yes takes " + DescribeChoice(survey) + DescribeSurvey(survey)};
}

// Of the chosen card, and of each that has failed.
Finding RepeatSelfCheck() {
  const GpuSurvey& survey = SurveyGpus();
  Finding finding;
  for (int device = 0; device < std::ssize(survey.gpus); ++device) {
    if (!survey.gpus[device].verdict) continue;
    GpuVerdict verdict;
    finding.text += GpuSelfCheck(survey, device).Report(verdict);
    finding.text += fmt::format("{}: {}\n", NameGpu(survey, device),
                                verdict.passed() ? "passed" : "failed at " + verdict.fault);
    if (verdict.passed() && survey.gpus[device].has_failed()) {
      const std::string news = fmt::format(
          "GPU {} passes now, but its earlier failure stands until you remove the file that is "
          "named above",
          device);
      LogInfo("{}", news);
      finding.text += news + '\n';
    }
    finding.faulty |= !verdict.passed();
  }
  if (finding.text.empty()) finding.text = "no GPU runs a kernel, so there is none to check\n";
  return finding;
}

}  // namespace

void CheckInstallation(const std::string& gpu_report) {
  std::optional<Output> report;
  if (!gpu_report.empty())
    report.emplace(gpu_report == "-" ? Output("-") : Output::ToPath(gpu_report));
  std::vector<std::string> faulty;
  for (const auto& [title, check] :
       {std::pair{"Tools", &CheckTools}, std::pair{"CPU", &CheckProcessor},
        std::pair{"GEMM", &CheckGemm}, std::pair{"Libraries", &CheckLibraries},
        std::pair{"GPU", &CheckGpu}}) {
    const Finding finding = check();
    const std::string text = fmt::format("{}: {}\n", title, finding.text);
    fmt::print("{}", text);
    std::fflush(stdout);  // A broken driver may hang the next part.
    if (report && gpu_report != "-") report->Write(text);
    if (finding.faulty) faulty.emplace_back(title);
  }
  if (report) {
    const Finding finding = RepeatSelfCheck();
    report->Write("Self-check: " + finding.text);
    report->Close();
    if (gpu_report != "-") LogInfo("the report is in {}", gpu_report);
    if (finding.faulty) faulty.emplace_back("Self-check");
  }
  if (!faulty.empty()) throw Error("found a fault under {}", NameFew(faulty));
}

}  // namespace hearken
