#include "matrix/cpu/arithmetic.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <cstdlib>
#include <string>

#include "base/error.h"
#include "base/simd-target.h"
#include "base/strings.h"

namespace hearken::cpu {
namespace {

// The choice goes by the CPU's design and not by a timing, so that a machine always rounds in the
// same way. Zen 3, the first with VAES, and later ones have the spare adders. But pairs take more
// instructions, and with AVX2 they lose once the core's other thread is busy with other work. In a
// virtual machine that is often so, unseen.
bool PairsAreFaster() {
#ifdef __x86_64__
  const auto has = [](unsigned leaf, int bit) {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx >> bit & 1) != 0;
  };
  const bool vaes = has(7, 9);
  const bool hypervisor = has(1, 31);
  return __builtin_cpu_is("amd") && vaes && (CurrentSimdTarget() == "avx512" || !hypervisor);
#else
  return false;
#endif
}

}  // namespace

std::string_view Name(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kPlain    ? "plain"
         : arithmetic == Arithmetic::kPaired ? "paired"
                                             : "int16";
}

bool IsAvailable(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kPlain || CurrentSimdTarget().starts_with("avx");
}

Arithmetic FloatArithmetic() {
  const char* wanted = std::getenv("HEARKEN_PRODUCTS");
  const bool can_pair = IsAvailable(Arithmetic::kPaired);
  if (wanted == nullptr || *wanted == '\0') {
    return can_pair && PairsAreFaster() ? Arithmetic::kPaired : Arithmetic::kPlain;
  }
  if (wanted == Name(Arithmetic::kPlain)) return Arithmetic::kPlain;
  if (wanted == Name(Arithmetic::kPaired) && can_pair) return Arithmetic::kPaired;
  throw Error("HEARKEN_PRODUCTS: the {} kernels have no '{}' products; choose plain{}",
              CurrentSimdTarget(), Printable(wanted), can_pair ? " or paired" : "");
}

}  // namespace hearken::cpu
