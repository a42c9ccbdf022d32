#pragma once
#include <string>
#include <string_view>

#include "base/options.h"
#include "graph/fst/transducer.h"

// The algorithms that OpenFst runs for us. A tool that calls none of them does not load it.
namespace hearken {

enum class ComposeFilter { kSequence, kAltSequence, kMatch, kAuto };
constexpr std::string_view EnumNames(ComposeFilter) { return "sequence alt_sequence match auto"; }

struct ComposeOptions {
  ComposeFilter filter = ComposeFilter::kSequence;
  bool connect = true;
  void Register(Options& options);
};

// Neither needs to be sorted.
Transducer Compose(Transducer first, Transducer second, const ComposeOptions& options = {});

// Rounds costs to multiples of `cost_step`, and minimizes as an acceptor of (input, output, cost)
// triples, so that labels and costs stay where they are.
Transducer MinimizeEncoded(Transducer source, float cost_step);

}  // namespace hearken
