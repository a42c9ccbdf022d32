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

// From Zen 3, the first with VAES. The choice goes by the design and not by a timing, so that a
// machine always rounds in the same way.
bool HasSpareAdders() {
#ifdef __x86_64__
  constexpr unsigned kVaes = 1U << 9;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __builtin_cpu_is("amd") && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 &&
         (ecx & kVaes) != 0;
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
    return can_pair && HasSpareAdders() ? Arithmetic::kPaired : Arithmetic::kPlain;
  }
  if (wanted == Name(Arithmetic::kPlain)) return Arithmetic::kPlain;
  if (wanted == Name(Arithmetic::kPaired) && can_pair) return Arithmetic::kPaired;
  throw Error("HEARKEN_PRODUCTS: the {} kernels have no '{}' products; choose plain{}",
              CurrentSimdTarget(), Printable(wanted), can_pair ? " or paired" : "");
}

}  // namespace hearken::cpu
