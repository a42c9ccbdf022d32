#include "matrix/cpu/gemm-engines.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/simd-target.h"
#include "base/strings.h"
#include "matrix/cpu/mixed-gemm.h"
#include "matrix/cpu/openblas.h"

namespace hearken::cpu {

namespace {

bool HasTunedKernel() {
  return CurrentSimdTarget() == SimdTarget::kAvx512 || CurrentSimdTarget() == SimdTarget::kAvx2;
}

// OpenBLAS maps 128 MiB for each thread, and tries for ever if it cannot.
bool HasAddressLimit() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

// On a CPU that is newer than it, OpenBLAS falls back on kernels for SSE.
bool BlasMatchesTarget() {
  const std::string core = AsciiLower(OpenBlasCore());
  if (CurrentSimdTarget() == SimdTarget::kAvx2) return core == "haswell" || core == "zen";
  return core == "skylakex" || core == "cooperlake" || core == "sapphirerapids";
}

}  // namespace

GemmMode GemmModeOfEnvironment() {
  static const GemmMode kMode = [] {
    const std::string text = EnvironmentVariable("HEARKEN_GEMM");
    try {
      return text.empty() ? GemmMode::kAuto : ParseEnum<GemmMode>(text, "HEARKEN_GEMM");
    } catch (const UsageError& error) {
      throw Error("{}", error.what());
    }
  }();
  return kMode;
}

bool LayerUsesBlas(int rows, int inputs, int outputs) {
  if (!HasTunedKernel()) return !HasAddressLimit();
  const bool is_large = rows >= kFewestRowsForBlas && std::min(inputs, outputs) >= 64 &&
                        int64_t{inputs} * outputs >= 150000;
  // The shape comes first, so that short jobs never load OpenBLAS.
  return is_large && !HasAddressLimit() && BlasMatchesTarget();
}

GemmEngines::GemmEngines(Precision precision, Workers& workers, GemmMode mode) {
  static const bool kStartedWithLimit = HasAddressLimit();
  if (precision != Precision::kFp32 || (mode == GemmMode::kAuto && kStartedWithLimit))
    mode = GemmMode::kBuiltin;
  // Our tiles share a product out in smaller tasks, and so gain more on several threads.
  if (mode == GemmMode::kBuiltin ||
      (mode == GemmMode::kAuto && HasTunedKernel() && workers.size() > 1)) {
    layers = std::make_unique<TiledGemm>(precision, workers);
  } else if (mode == GemmMode::kAuto && HasTunedKernel()) {
    layers = std::make_unique<MixedGemm>(workers, LayerUsesBlas);
  } else {
    layers = std::make_unique<BlasGemm>(workers);
  }
  if (mode == GemmMode::kBlas ||
      (mode == GemmMode::kAuto && CurrentSimdTarget() == SimdTarget::kPortable)) {
    steps = std::make_unique<BlasGemm>(workers);
  } else {
    steps = std::make_unique<TiledGemm>(precision, workers);
  }
}

std::string DescribeGemm(GemmMode mode) {
  if (mode == GemmMode::kBuiltin) return "our own kernel, as HEARKEN_GEMM=builtin";
  if (mode == GemmMode::kBlas) return DescribeOpenBlas() + ", as HEARKEN_GEMM=blas";
  if (HasAddressLimit()) return "our own kernel, as OpenBLAS can hang under ulimit -v or -d";
  if (CurrentSimdTarget() == SimdTarget::kPortable) return DescribeOpenBlas();
  if (!HasTunedKernel()) return DescribeOpenBlas() + "; our own kernel for recurrent steps";
  if (!BlasMatchesTarget()) {
    return fmt::format("our own kernel, as {} does not use {}", DescribeOpenBlas(),
                       EnumName(CurrentSimdTarget()));
  }
  return DescribeOpenBlas() + " for large products on one thread, and our own kernel for the rest";
}

}  // namespace hearken::cpu
