#include "graph/compose.h"

#include <fst/script/compose.h>
#include <fst/script/decode.h>
#include <fst/script/determinize.h>
#include <fst/script/encode.h>
#include <fst/script/minimize.h>

#include "graph/openfst.h"

namespace hearken {
namespace {

namespace script = fst::script;

// Costs are rounded to this, so that states which differ only by rounding errors merge.
constexpr float kCostStep = 1.0F / (1 << 14);

// With a `step`, rounds the costs to its multiples.
template <typename Arc>
script::VectorFstClass ToOpenFst(const Transducer& source, float step = 0) {
  const auto weight = [&](float cost) {
    const typename Arc::Weight exact(cost);
    return step > 0 ? exact.Quantize(step) : exact;
  };
  script::VectorFstClass copy(Arc::Type());
  fst::MutableFst<Arc>& typed = *copy.GetMutableFst<Arc>();
  typed.AddStates(source.num_states());
  typed.SetStart(source.start());
  for (int32_t state = 0; state < source.num_states(); ++state) {
    typed.SetFinal(state, weight(source.final_cost(state)));
    typed.ReserveArcs(state, source.arcs(state).size());
    for (const Transducer::Arc& arc : source.arcs(state)) {
      if (arc.cost == Transducer::kNever) continue;
      typed.AddArc(state, Arc(arc.input, arc.output, weight(arc.cost), arc.next));
    }
  }
  return copy;
}

bool Succeeded(const script::FstClass& result) {
  return result.Properties(fst::kError, false) == 0;
}

template <typename Arc>
script::VectorFstClass Compose(const Transducer& first, const Transducer& second) {
  const OpenFstGuard guard;
  script::VectorFstClass composed(Arc::Type());
  script::Compose(ToOpenFst<Arc>(first), ToOpenFst<Arc>(second), &composed);
  guard.Require(Succeeded(composed), "T.fst, L.fst and the grammar cannot be composed");
  return composed;
}

// After an error, Determinize goes on for ever, making states whose weights equal nothing. Its
// only call to the outside is the message, so while one of these lives, a message throws. That
// happens in the constructor of OpenFst's LogMessage, whose destructor therefore never runs.
class ThrowOnMessage : public std::streambuf {
 public:
  explicit ThrowOnMessage(Error error)
      : error_(std::move(error)), previous_(std::cerr.rdbuf(this)) {
    std::cerr.exceptions(std::ios::badbit);
  }
  ThrowOnMessage(const ThrowOnMessage&) = delete;
  ThrowOnMessage& operator=(const ThrowOnMessage&) = delete;
  ~ThrowOnMessage() override {
    std::cerr.exceptions(std::ios::goodbit);
    std::cerr.rdbuf(previous_);
  }

 protected:
  int_type overflow(int_type /*byte*/) override { throw Error(error_); }

 private:
  Error error_;
  std::streambuf* previous_;
};

Transducer DeterminizeInLog(const script::FstClass& source) {
  const ThrowOnMessage stop(
      Error("L.fst cannot be determinized: it reads some tokens as words in two ways; end each "
            "pronunciation that equals or begins another with #1, #2 and so on"));
  const script::WeightClass no_pruning = script::WeightClass::Zero(source.WeightType());
  script::VectorFstClass result(source.ArcType());
  script::Determinize(source, &result, script::DeterminizeOptions(kCostStep, no_pruning));
  if (!Succeeded(result)) throw Error("L.fst cannot be determinized; check its costs");
  return FromOpenFst<fst::LogArc>(result);
}

// As an acceptor of (input, output, cost) triples, so that labels and costs stay where they are.
Transducer MinimizeEncoded(const Transducer& source) {
  const OpenFstGuard guard;
  script::VectorFstClass result = ToOpenFst<fst::StdArc>(source, kCostStep);
  script::EncodeMapperClass codes(result.ArcType(), fst::kEncodeLabels | fst::kEncodeWeights,
                                  fst::ENCODE);
  script::Encode(&result, &codes);
  script::Minimize(&result, nullptr, kCostStep, /*allow_nondet=*/true);
  script::Decode(&result, codes);
  guard.Require(Succeeded(result), "L.fst composed with the grammar cannot be minimized");
  return FromOpenFst<fst::StdArc>(result);
}

}  // namespace

Transducer ComposeDecodingGraph(const Transducer& tokens, const Transducer& lexicon,
                                const Transducer& grammar) {
  Transducer graph = DeterminizeInLog(Compose<fst::LogArc>(lexicon, grammar));
  graph = MinimizeEncoded(graph);
  graph.SortArcs(&Transducer::Arc::input);
  graph = FromOpenFst<fst::StdArc>(Compose<fst::StdArc>(tokens, graph));
  graph.SortArcs(&Transducer::Arc::input);
  return graph;
}

}  // namespace hearken
