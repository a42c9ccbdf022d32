#include "base/tool.h"
#include "matrix/self-check/self-check.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Run each op on the GPU, and compare it with the CPU.\n"
        "The other tools run this by themselves before they first use a card, and keep its "
        "verdict.",
        "gpu-self-check --timings");
    int device = -1;
    bool timings = false;
    cli.Add("device", &device,
            "The number of the GPU to check, from 0; -1 for the one with the most free memory.");
    cli.Add("timings", &timings,
            "After the check, time the ops that take most of a network's time.");
    cli.Parse();
    if (device < -1) throw hearken::UsageError("--device must be -1 or a number from 0");

    hearken::RunGpuSelfCheck(device, timings);
  });
}
