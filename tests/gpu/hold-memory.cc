// Another job on the GPU: takes all of its memory but the given MiB, says "ready", and keeps it
// until standard input ends.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: hold-memory <MiB to leave>\n", stderr);
    return 2;
  }
  constexpr size_t kLargestBlock = size_t{1} << 30;
  constexpr size_t kSlack = size_t{16} << 20;
  const size_t leave = std::strtoull(argv[1], nullptr, 10) << 20;
  while (true) {
    size_t free = 0;
    size_t total = 0;
    void* block = nullptr;
    cudaError_t status = cudaMemGetInfo(&free, &total);
    if (status == cudaSuccess && free <= leave + kSlack) break;
    if (status == cudaSuccess) status = cudaMalloc(&block, std::min(free - leave, kLargestBlock));
    if (status != cudaSuccess) {
      std::fprintf(stderr, "hold-memory: error: %s\n", cudaGetErrorString(status));
      return 1;
    }
  }
  std::puts("ready");
  std::fflush(stdout);
  while (std::getchar() != EOF) {
  }
  return 0;
}
