#pragma once
#include <string_view>

namespace hearken::cpu {

// How a matrix product multiplies. Its operands and results are floats in each case.
enum class Arithmetic {
  // A multiplication for each term.
  kPlain,
  // Three multiplications for four terms, by Winograd's identity (1968):
  //   a0 b0 + a1 b1 = (a0 + b1)(a1 + b0) - a0 a1 - b0 b1
  // The last two products belong to a row and a column alone, and are summed as those are packed.
  // It pays where adders run beside the multipliers. Rows and columns are scaled by powers of two
  // to one size first, so the rounding error stays in proportion to their largest values.
  kPaired,
  // Rows and columns are scaled to one length and rounded to 16-bit integers.
  kInt16,
};

std::string_view Name(Arithmetic arithmetic);

// Only the vector targets of x86 have more than kPlain. Both functions mean the current target.
bool IsAvailable(Arithmetic arithmetic);
// The one that HEARKEN_PRODUCTS names, or else the faster of kPlain and kPaired for this CPU.
Arithmetic FloatArithmetic();

}  // namespace hearken::cpu
