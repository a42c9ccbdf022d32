#pragma once
// The one door to OpenFst, for source files only: OpenFst defines LOG and CHECK globally. VectorFst
// and the cached FSTs of 1.7.9 do not compile as C++20, so they are reached through fst::script.
#include <fst/flags.h>
#include <fst/script/fst-class.h>

#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/transducer.h"

namespace hearken {

// While one lives, OpenFst's errors neither end the process nor reach standard error. OpenFst
// logs to std::cerr, which is global, so only one thread at a time may hold a guard.
class OpenFstGuard {
 public:
  OpenFstGuard() : previous_(std::cerr.rdbuf(&messages_)) {
    // By name, since the variable is FLAGS_... in 1.7 and FST_FLAGS_... in 1.8.
    FlagRegister<bool>::GetRegister()->SetFlag("fst_error_fatal", "false");
  }
  OpenFstGuard(const OpenFstGuard&) = delete;
  OpenFstGuard& operator=(const OpenFstGuard&) = delete;
  ~OpenFstGuard() { std::cerr.rdbuf(previous_); }

  // Unless `succeeded`, throws "<problem> (OpenFst: <its first message>)".
  void Require(bool succeeded, std::string_view problem) const {
    if (succeeded) return;
    const std::string messages = messages_.str();
    std::string_view first = std::string_view{messages}.substr(0, messages.find('\n'));
    if (first.starts_with("ERROR:")) first = Trim(first.substr(first.find(':') + 1));
    if (first.empty()) throw Error("{}", problem);
    throw Error("{} (OpenFst: {})", problem, Printable(first));
  }

 private:
  std::stringbuf messages_;
  std::streambuf* previous_;
};

// Copies a vector or const FST with standard arcs, without checking it.
inline Transducer FromOpenFst(const fst::script::FstClass& source) {
  using Arc = fst::StdArc;
  const fst::Fst<Arc>& typed = *source.GetFst<Arc>();
  Transducer copy;
  copy.SetStart(typed.Start());
  std::vector<Transducer::Arc> arcs;
  for (int32_t state = 0, count = fst::CountStates(typed); state < count; ++state) {
    arcs.clear();
    for (fst::ArcIterator<fst::Fst<Arc>> it(typed, state); !it.Done(); it.Next()) {
      const Arc& arc = it.Value();
      arcs.push_back({arc.ilabel, arc.olabel, arc.weight.Value(), arc.nextstate});
    }
    copy.AddState(arcs, typed.Final(state).Value());
  }
  return copy;
}

}  // namespace hearken
