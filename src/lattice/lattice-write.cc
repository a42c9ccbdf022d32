#include <algorithm>
#include <charconv>
#include <utility>

#include "graph/fst/fst-header.h"
#include "lattice/lattice-io.h"

namespace hearken {
namespace {

// An equal lattice with at most one token on an arc and none on a final weight. A longer weight
// becomes a chain of new states, with the word and the costs on its first arc.
Lattice Expand(const Lattice& compact) {
  Lattice lattice{compact.start, compact.finals, {}, compact.tokens};
  const auto add_chain = [&](LatticeArc arc) {
    while (arc.weight.token_count > 1) {
      const int32_t middle = lattice.AddState();
      const LatticeWeight rest{0, 0, arc.weight.first_token + 1, arc.weight.token_count - 1};
      arc.weight.token_count = 1;
      lattice.arcs.push_back({arc.source, middle, arc.word, arc.weight});
      arc = {middle, arc.target, 0, rest};
    }
    lattice.arcs.push_back(arc);
  };
  for (const LatticeArc& arc : compact.arcs) add_chain(arc);
  for (int32_t state = 0; state < compact.state_count(); ++state) {
    if (compact.finals[state].token_count == 0) continue;
    const int32_t end = lattice.AddState();
    add_chain({state, end, 0, compact.finals[state]});
    lattice.finals[state] = kNotFinal;
    lattice.finals[end] = {};
  }
  SortArcsBySource(lattice);
  return lattice;
}

class LatticeEncoder {
 public:
  LatticeEncoder(const Lattice& lattice, LatticeForm form)
      : lattice_(lattice), compact_(form == LatticeForm::kCompact), offsets_(ArcOffsets(lattice)) {}

  void WriteBinary(Output& output) {
    const int32_t count = lattice_.state_count();
    output.Write(VectorFstHeader(compact_ ? "compactlattice44" : "lattice4",
                                 count > 0 ? lattice_.start : -1, count));
    for (int32_t state = 0; state < count; ++state) {
      AppendBinary(lattice_.finals[state]);
      AppendRaw<int64_t>(std::ssize(Arcs(state)), bytes_);
      for (const LatticeArc& arc : Arcs(state)) {
        AppendRaw(std::array{compact_ ? arc.word : OnlyToken(arc), arc.word}, bytes_);
        AppendBinary(arc.weight);
        AppendRaw(arc.target, bytes_);
      }
      Drain(output);
    }
  }

  // The start state is the one that comes first.
  void WriteText(Output& output) {
    output.Put('\n');
    if (lattice_.state_count() > 0) WriteTextState(lattice_.start, output);
    for (int32_t state = 0; state < lattice_.state_count(); ++state) {
      if (state != lattice_.start) WriteTextState(state, output);
    }
    output.Put('\n');
  }

 private:
  std::span<const LatticeArc> Arcs(int32_t state) const {
    return {lattice_.arcs.data() + offsets_[state], offsets_[state + 1] - offsets_[state]};
  }

  int32_t OnlyToken(const LatticeArc& arc) const {
    return arc.weight.token_count == 0 ? 0 : lattice_.tokens[arc.weight.first_token];
  }

  void Drain(Output& output) {
    output.Write(bytes_);
    bytes_.clear();
  }

  void AppendBinary(const LatticeWeight& weight) {
    AppendRaw(std::array{weight.graph, weight.acoustic}, bytes_);
    if (!compact_) return;
    AppendRaw(weight.token_count, bytes_);
    const std::span<const int32_t> tokens = lattice_.Tokens(weight);
    bytes_.append(reinterpret_cast<const char*>(tokens.data()), tokens.size_bytes());
  }

  // A float gets the fewest digits that read back as the same value.
  template <typename Number>
  void AppendText(std::string_view prefix, Number value) {
    bytes_ += prefix;
    if (value == kInfiniteCost) {
      bytes_ += "Infinity";
    } else {
      std::array<char, 32> digits{};
      bytes_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value + 0).ptr);
    }
  }

  // Ends a line. A weight that changes nothing is left out.
  void AppendTextWeight(const LatticeWeight& weight) {
    if (weight.graph != 0 || weight.acoustic != 0 || (compact_ && weight.token_count > 0)) {
      AppendText("\t", weight.graph);
      AppendText(",", weight.acoustic);
      if (compact_) {
        bytes_ += ',';
        std::string_view separator;
        for (const int32_t token : lattice_.Tokens(weight)) {
          AppendText(std::exchange(separator, "_"), token);
        }
      }
    }
    bytes_ += '\n';
  }

  void WriteTextState(int32_t state, Output& output) {
    for (const LatticeArc& arc : Arcs(state)) {
      AppendText("", state);
      AppendText("\t", arc.target);
      if (!compact_) AppendText("\t", OnlyToken(arc));
      AppendText("\t", arc.word);
      AppendTextWeight(arc.weight);
    }
    if (lattice_.finals[state].possible() || Arcs(state).empty()) {
      AppendText("", state);
      AppendTextWeight(lattice_.finals[state]);
    }
    Drain(output);
  }

  const Lattice& lattice_;
  bool compact_;
  std::vector<uint32_t> offsets_;
  std::string bytes_;
};

}  // namespace

void WriteLattice(Output& output, bool binary, LatticeForm form, const Lattice& lattice) {
  const bool expand = form == LatticeForm::kExpanded;
  const Lattice expanded = expand ? Expand(lattice) : Lattice();
  LatticeEncoder encoder(expand ? expanded : lattice, form);
  binary ? encoder.WriteBinary(output) : encoder.WriteText(output);
}

void Codec<Lattice>::Write(Output& output, bool binary, const Lattice& value) {
  WriteLattice(output, binary, LatticeForm::kCompact, value);
}

}  // namespace hearken
