#include "graph/fst/fst-writer.h"

#include <algorithm>

#include "base/error.h"
#include "graph/fst/fst-header.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;
static_assert(sizeof(Arc) == 16);

bool IsSorted(const Transducer& fst, int32_t Arc::*label) {
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    if (!std::ranges::is_sorted(fst.arcs(state), {}, label)) return false;
  }
  return true;
}

}  // namespace

void WriteVectorFst(const Transducer& fst, Output& output, const SymbolTable* symbols) {
  output.Write(VectorFstHeader("standard", fst.start(), fst.num_states(),
                               {.input_sorted = IsSorted(fst, &Arc::input),
                                .output_sorted = IsSorted(fst, &Arc::output),
                                .symbols = symbols}));
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    const float final_cost = fst.final_cost(state);
    const std::span<const Arc> arcs = fst.arcs(state);
    const int64_t count = std::ssize(arcs);
    output.Write(&final_cost, sizeof final_cost);
    output.Write(&count, sizeof count);
    if (count > 0) output.Write(arcs.data(), arcs.size_bytes());
  }
}

void SaveFst(const Transducer& fst, Output output) {
  if (fst.start() == Transducer::kNoState) {
    throw Error(
        "the result is empty, since no path leads from the start to a final state; check that "
        "the inputs are complete and were compiled with the same symbol tables");
  }
  WriteVectorFst(fst, output);
  output.Close();
}

}  // namespace hearken
