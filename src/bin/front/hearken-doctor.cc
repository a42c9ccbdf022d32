#include "base/tool.h"
#include "commands/front/doctor.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Check the tools, the CPU, the libraries and the GPU, and say how to fix each fault.\n"
        "Exits with status 1 if there is a fault. Having no GPU is not a fault.",
        "hearken doctor");
    cli.AcceptScriptOptions();
    std::string gpu_report;
    cli.Add("gpu-report", &gpu_report,
            "Also compare each GPU operation with the CPU, time the main ones, and write the whole "
            "report to this file.");
    cli.Parse();
    if (cli.WasSet("gpu-report") && gpu_report.empty())
      throw hearken::UsageError("--gpu-report needs the name of a file");

    hearken::CheckInstallation(gpu_report);
  });
}
