#pragma once
#include "lattice/lattice.h"
#include "table/codec.h"

namespace hearken {

// Kaldi's two lattice types. A compact arc has a word and any number of tokens; an expanded arc
// (Kaldi's plain "Lattice") has one token or none as its input label and a word as its output.
enum class LatticeForm { kCompact, kExpanded };

// Reads either form, binary or text.
Lattice ReadLattice(Input& input);

void WriteLattice(Output& output, bool binary, LatticeForm form, const Lattice& lattice);

// A table of these is written in the compact form.
HEARKEN_DECLARE_CODEC(Lattice);

// A table of these is written in the form that each entry names.
struct FormedLattice {
  const Lattice& lattice;
  LatticeForm form;
};

template <>
struct Codec<FormedLattice> {
  static void Write(Output& output, bool binary, const FormedLattice& value) {
    WriteLattice(output, binary, value.form, value.lattice);
  }
};

}  // namespace hearken
