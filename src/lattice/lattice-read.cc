#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "graph/fst/fst-header.h"
#include "io/limits.h"
#include "lattice/lattice-io.h"
#include "table/encoding.h"

namespace hearken {
namespace {

void CheckCosts(float graph, float acoustic) {
  if (!(graph > -kInfiniteCost && acoustic > -kInfiniteCost)) {
    throw Error("the lattice has the costs {},{}, which are not usable; decode again", graph,
                acoustic);
  }
}

// An expanded arc's input label becomes its weight's only token.
void AttachToken(int32_t token, Lattice& lattice, LatticeWeight& weight) {
  if (token != 0) weight = lattice.MakeWeight(weight.graph, weight.acoustic, {&token, 1});
}

LatticeWeight ReadBinaryWeight(Input& input, LatticeForm form, Lattice& lattice) {
  struct {
    float graph = 0;
    float acoustic = 0;
    int32_t token_count = 0;
  } stored;
  input.Read(&stored, form == LatticeForm::kCompact ? sizeof stored : 2 * sizeof(float));
  CheckCosts(stored.graph, stored.acoustic);
  if (stored.token_count < 0 || stored.token_count > kMostRows) {
    throw Error("the lattice is damaged: a weight claims {} tokens", stored.token_count);
  }
  LatticeWeight weight = lattice.MakeWeight(stored.graph, stored.acoustic, {});
  weight.token_count = stored.token_count;
  constexpr int32_t kChunk = 1 << 14;  // A count is believed only as far as the bytes arrive.
  for (int32_t left = stored.token_count; left > 0; left -= kChunk) {
    const size_t count = std::min(left, kChunk);
    const size_t first = lattice.tokens.size();
    lattice.tokens.resize(first + count);
    input.Read(&lattice.tokens[first], count * sizeof(int32_t));
  }
  return weight;
}

Lattice ReadBinaryLattice(Input& input) {
  const FstHeader header = ReadFstHeader([&](void* data, size_t size) { input.Read(data, size); });
  const bool compact = header.arc_type == "compactlattice44";
  if (header.fst_type != "vector" || (!compact && header.arc_type != "lattice4")) {
    throw Error("expected a lattice but found a {} FST with {} arcs; give a decoder's output",
                Printable(header.fst_type), Printable(header.arc_type));
  }
  const int64_t count = header.state_count;
  if (count < 0 || count > std::numeric_limits<int32_t>::max() || header.start < -1 ||
      header.start >= count) {
    throw Error("the lattice is damaged: it claims to start at state {} of {}", header.start,
                count);
  }
  const LatticeForm form = compact ? LatticeForm::kCompact : LatticeForm::kExpanded;
  Lattice lattice;
  lattice.start = static_cast<int32_t>(header.start);
  for (int32_t state = 0; state < count; ++state) {
    lattice.finals.push_back(ReadBinaryWeight(input, form, lattice));
    const auto arc_count = ReadRaw<int64_t>(input);
    if (arc_count < 0) {
      throw Error("the lattice is damaged: state {} claims {} arcs", state, arc_count);
    }
    for (int64_t i = 0; i < arc_count; ++i) {
      const auto [label, word] = ReadRaw<std::array<int32_t, 2>>(input);
      LatticeWeight weight = ReadBinaryWeight(input, form, lattice);
      if (!compact) AttachToken(label, lattice, weight);
      const auto target = ReadRaw<int32_t>(input);
      if (target < 0 || target >= count) {
        throw Error("the lattice is damaged: an arc leads to state {} of {}", target, count);
      }
      lattice.arcs.push_back({state, target, word, weight});
    }
  }
  if (std::ranges::any_of(lattice.tokens, [](int32_t token) { return token < 0; }) ||
      std::ranges::any_of(lattice.arcs, [](const LatticeArc& arc) { return arc.word < 0; })) {
    throw Error("the lattice is damaged: it has a negative word or token");
  }
  return header.start < 0 ? Lattice() : std::move(lattice);
}

int32_t ParseId(std::string_view text) {
  const std::optional<int> id = ParseNumber<int>(text);
  if (!id || *id < 0) {
    throw Error("expected a state, word or token id but found \"{}\"", Printable(text));
  }
  return *id;
}

// "graph,acoustic" or "graph,acoustic,token_token_token".
LatticeWeight ParseWeight(std::string_view text, Lattice& lattice) {
  const auto commas = std::ranges::count(text, ',');
  const bool shaped = commas == 1 || commas == 2;
  const std::vector<std::string_view> parts = Split(shaped ? text : "", ',');
  const std::optional<float> graph = shaped ? ParseNumber<float>(parts[0]) : std::nullopt;
  const std::optional<float> acoustic = shaped ? ParseNumber<float>(parts[1]) : std::nullopt;
  if (!graph || !acoustic) {
    throw Error("expected a weight such as 1.5,10,1_2_2 but found \"{}\"", Printable(text));
  }
  CheckCosts(*graph, *acoustic);
  std::vector<int32_t> tokens;
  if (parts.size() == 3 && !parts[2].empty()) {
    for (size_t begin = 0, end = 0; begin <= parts[2].size(); begin = end + 1) {
      end = std::min(parts[2].find('_', begin), parts[2].size());
      tokens.push_back(ParseId(parts[2].substr(begin, end - begin)));
    }
  }
  return lattice.MakeWeight(*graph, *acoustic, tokens);
}

// One of "state [weight]", "source target word [weight]" and "source target token word [weight]".
// A final state comes back as an arc whose target is -1.
LatticeArc ParseLine(std::vector<std::string_view> fields, Lattice& lattice) {
  LatticeArc arc{ParseId(fields[0]), -1, 0, {}};
  if (fields.size() == 2 || fields.size() == 5 || fields.back().find(',') != std::string::npos) {
    arc.weight = ParseWeight(fields.back(), lattice);
    fields.pop_back();
  }
  if (fields.size() == 1) return arc;
  const bool expanded = fields.size() == 4 && arc.weight.token_count == 0;
  if (fields.size() != 3 && !expanded) {
    throw Error("expected \"source target word weight\" or \"state weight\"");
  }
  arc.target = ParseId(fields[1]);
  arc.word = ParseId(fields.back());
  if (expanded) AttachToken(ParseId(fields[2]), lattice, arc.weight);
  return arc;
}

Lattice ReadTextLattice(Input& input) {
  std::string line;
  if (!input.ReadTypedLine(line)) throw Error("the lattice is cut short after its key");
  if (!Trim(line).empty()) {
    throw Error("expected a lattice but found \"{}\"; give a decoder's output", Printable(line));
  }
  Lattice lattice;
  std::vector<LatticeArc> lines;
  std::vector<int32_t> ids;
  while (true) {
    if (!input.ReadTypedLine(line))
      throw Error("the lattice is cut short: no empty line ends it; add one if it was typed");
    if (Trim(line).empty()) break;
    try {
      lines.push_back(ParseLine(SplitWords(line), lattice));
    } catch (Error& error) {
      error.AddContext(fmt::format("line {} of the lattice", lines.size() + 1));
      throw;
    }
    ids.push_back(lines.back().source);
    if (lines.back().target >= 0) ids.push_back(lines.back().target);
  }
  if (lines.empty()) return lattice;

  // Gaps in the numbering are closed, so that a large id costs no memory.
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  const auto state_of = [&](int32_t id) {
    return static_cast<int32_t>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
  };
  lattice.start = state_of(lines[0].source);
  lattice.finals.assign(ids.size(), kNotFinal);
  for (const LatticeArc& arc : lines) {
    if (arc.target < 0) {
      lattice.finals[state_of(arc.source)] = arc.weight;
    } else {
      lattice.arcs.push_back({state_of(arc.source), state_of(arc.target), arc.word, arc.weight});
    }
  }
  SortArcsBySource(lattice);
  return lattice;
}

}  // namespace

Lattice ReadLattice(Input& input) {
  const bool binary = input.Peek() == static_cast<unsigned char>(kFstMagic[0]);
  return binary ? ReadBinaryLattice(input) : ReadTextLattice(input);
}

Lattice Codec<Lattice>::Read(Input& input) { return ReadLattice(input); }

}  // namespace hearken
