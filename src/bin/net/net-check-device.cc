#include "base/tool.h"
#include "matrix/open-backend.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Start the device that network tools would use, and name it, or say why it fails.",
                 "net-check-device --use-gpu=yes --max-memory=2G");
    hearken::BackendOptions device;
    device.Register(cli);
    cli.Parse();

    fmt::print("{}\n", hearken::OpenBackend(device)->Description());
  });
}
