#include "matrix/probe/module-file.h"

#include <fstream>

#include "base/environment.h"
#include "base/installation.h"
#include "base/strings.h"

namespace hearken {
namespace {

std::vector<int> ParseNumbers(const std::vector<std::string_view>& words) {
  std::vector<int> numbers;
  for (const std::string_view word : words) {
    const int number = ParseNumber<int>(word).value_or(0);
    if (number >= 0 && number < 1000) numbers.push_back(number);
  }
  return numbers;
}

CudaManifest ParseManifest(std::string_view text) {
  CudaManifest manifest;
  for (const std::string_view line : Split(text, '\n')) {
    const std::string_view key = line.substr(0, line.find(' '));
    const std::string_view value = Trim(line.substr(key.size()));
    if (key == "supported") manifest.supported = ParseNumbers(SplitWords(value));
    if (key == "machine-code") manifest.machine_code = ParseNumbers(SplitWords(value));
    if (key == "ptx") manifest.ptx = ParseNumbers(SplitWords(value));
    if (key == "nvcc") manifest.nvcc = value;
    if (key == "toolkit") {
      const std::vector<int> parts = ParseNumbers(Split(value, '.'));
      if (parts.size() == 2) manifest.toolkit = 1000 * parts[0] + 10 * parts[1];
    }
  }
  return manifest;
}

}  // namespace

std::string FindCudaModule() {
  if (const std::string chosen = EnvironmentVariable("HEARKEN_CUDA_MODULE"); !chosen.empty()) {
    // Without a slash, dlopen would search the library path.
    return chosen.find('/') == std::string::npos ? "./" + chosen : chosen;
  }
  return FindModule("libhearken-cuda.so");
}

std::optional<CudaManifest> ReadCudaManifest(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  for (std::string text; std::getline(file, text, '\0');) {
    const size_t start = text.find("<hearken-cuda-manifest>\n");
    if (start != std::string::npos) return ParseManifest(text.substr(start));
  }
  return std::nullopt;
}

}  // namespace hearken
