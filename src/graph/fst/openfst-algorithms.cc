#include "graph/fst/openfst-algorithms.h"

#include <fst/script/compose.h>
#include <fst/script/decode.h>
#include <fst/script/encode.h>
#include <fst/script/minimize.h>

#include <utility>

#include "graph/fst/openfst.h"

namespace hearken {
namespace {

namespace script = fst::script;

fst::ComposeFilter ToOpenFst(ComposeFilter filter) {
  constexpr fst::ComposeFilter kFilters[] = {fst::SEQUENCE_FILTER, fst::ALT_SEQUENCE_FILTER,
                                             fst::MATCH_FILTER, fst::AUTO_FILTER};
  return kFilters[static_cast<int>(filter)];
}

// Frees `source`. With a `step`, rounds the costs to its multiples.
script::VectorFstClass ToOpenFst(Transducer&& source, float step = 0) {
  const Transducer taken = std::move(source);
  const auto weight = [&](float cost) {
    const fst::TropicalWeight exact(cost);
    return step > 0 ? exact.Quantize(step) : exact;
  };
  script::VectorFstClass copy(fst::StdArc::Type());
  fst::MutableFst<fst::StdArc>& typed = *copy.GetMutableFst<fst::StdArc>();
  typed.AddStates(taken.num_states());
  typed.SetStart(taken.start());
  for (int32_t state = 0; state < taken.num_states(); ++state) {
    typed.SetFinal(state, weight(taken.final_cost(state)));
    typed.ReserveArcs(state, taken.arcs(state).size());
    for (const Transducer::Arc& arc : taken.arcs(state)) {
      if (arc.cost == Transducer::kNever) continue;
      typed.AddArc(state, fst::StdArc(arc.input, arc.output, weight(arc.cost), arc.next));
    }
  }
  return copy;
}

bool Succeeded(const script::FstClass& result) {
  return result.Properties(fst::kError, false) == 0;
}

}  // namespace

void ComposeOptions::Register(Options& options) {
  options.Add("compose-filter", &filter,
              "OpenFst's composition filter, which orders epsilon moves: sequence, alt_sequence, "
              "match or auto.");
  options.Add("connect", &connect,
              "Remove the states that lie on no path from the start to a final state.");
}

Transducer Compose(Transducer first, Transducer second, const ComposeOptions& options) {
  // With both sorted, OpenFst walks the state with fewer arcs and searches the other.
  first.SortArcs(&Transducer::Arc::output);
  second.SortArcs(&Transducer::Arc::input);
  const OpenFstGuard guard;
  script::VectorFstClass composed(fst::StdArc::Type());
  script::Compose(ToOpenFst(std::move(first)), ToOpenFst(std::move(second)), &composed,
                  fst::ComposeOptions(/*connect=*/false, ToOpenFst(options.filter)));
  guard.Require(Succeeded(composed), "the FSTs cannot be composed");
  Transducer result = FromOpenFst(composed);
  composed.DeleteStates();
  if (options.connect) result = Connect(result);
  return result;
}

Transducer MinimizeEncoded(Transducer source, float cost_step) {
  const OpenFstGuard guard;
  script::VectorFstClass result = ToOpenFst(std::move(source), cost_step);
  script::EncodeMapperClass codes(result.ArcType(), fst::kEncodeLabels | fst::kEncodeWeights,
                                  fst::ENCODE);
  script::Encode(&result, &codes);
  script::Minimize(&result, nullptr, cost_step, /*allow_nondet=*/true);
  script::Decode(&result, codes);
  guard.Require(Succeeded(result), "the FST cannot be minimized");
  return FromOpenFst(result);
}

}  // namespace hearken
