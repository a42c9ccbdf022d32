// libFuzzer's entry points. It leaves alone the options that start with two dashes:
//
//   --target=NAME      Required.
//   --write-seeds=DIR  First checks that the seeds are read without an error, and stores them.
//   --cpu-seconds=N    Stops after this much CPU time, which unlike libFuzzer's own limit does not
//                      depend on the machine's load.
#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/options.h"
#include "base/quiet-scope.h"
#include "target.h"

namespace hearken::fuzz {
namespace {

// No input of a few kilobytes may take more CPU time than this.
constexpr int kSecondsForOneInput = 10;

Target target;
int cpu_seconds = 0;

void Start(std::span<char*> words) {
  std::string name;
  std::string seed_directory;
  Options options;
  options.Add("target", &name, "");
  options.Add("write-seeds", &seed_directory, "");
  options.Add("cpu-seconds", &cpu_seconds, "");
  for (const std::string_view word : words) {
    if (word.starts_with("--")) options.Set(word);
  }
  const std::map<std::string, Target (*)()> targets{
      {"tables", Tables},     {"models", Models},
      {"graphs", Graphs},     {"arpa", Arpa},
      {"lexicons", Lexicons}, {"lattices", Lattices},
      {"npy", Npy},           {"manifests", Manifests},
      {"wav", Wav},           {"pretrained", Pretrained}};
  if (!targets.contains(name)) throw Error("--target='{}' is unknown", name);
  const QuietScope quiet;
  target = targets.at(name)();
  for (size_t index = 0; index < target.size() && !seed_directory.empty(); ++index) {
    for (int number = 0; const std::string& seed : target[index].seeds) {
      const std::string path = fmt::format("{}/seed-{}-{}", seed_directory, index, number++);
      WriteFile(path, static_cast<char>(index) + seed);
      WithContext(path, [&] { target[index].read(seed); });
    }
  }
  std::signal(SIGVTALRM, [](int) { std::abort(); });
}

void Run(std::string_view input) {
  if (cpu_seconds > 0 && std::clock() / CLOCKS_PER_SEC >= cpu_seconds) std::raise(SIGUSR1);
  if (input.empty()) return;
  const itimerval limit{{}, {kSecondsForOneInput, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  const QuietScope quiet;
  try {
    target[static_cast<uint8_t>(input[0]) % target.size()].read(std::string(input.substr(1)));
  } catch (const Error&) {
    // A refusal is a right answer.
  }
}

}  // namespace
}  // namespace hearken::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  hearken::fuzz::Start({*argv, static_cast<size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hearken::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
