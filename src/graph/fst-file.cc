#include "graph/fst-file.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;
static_assert(sizeof(Arc) == 16 && std::endian::native == std::endian::little);

constexpr int32_t kFstMagic = 2125659606;
constexpr int32_t kSymbolTableMagic = 2125658996;
constexpr int32_t kVectorVersion = 2;

enum HeaderFlags : int32_t { kHasInputSymbols = 1, kHasOutputSymbols = 2 };

// OpenFst takes a property as unknown, and tests it when needed, unless a bit says otherwise.
enum Properties : uint64_t {
  kExpanded = 1,
  kMutable = 2,
  kInputSorted = 1 << 28,
  kOutputSorted = 1 << 30
};

template <typename T>
void Put(T value, Output& output) {
  output.Write(&value, sizeof value);
}

void PutString(std::string_view text, Output& output) {
  Put<int32_t>(text.size(), output);
  output.Write(text);
}

uint64_t SortProperties(const Transducer& fst) {
  uint64_t properties = kInputSorted | kOutputSorted;
  for (int32_t state = 0; state < fst.num_states() && properties != 0; ++state) {
    if (!std::ranges::is_sorted(fst.arcs(state), {}, &Arc::input)) properties &= ~kInputSorted;
    if (!std::ranges::is_sorted(fst.arcs(state), {}, &Arc::output)) properties &= ~kOutputSorted;
  }
  return properties;
}

void PutHeader(const Transducer& fst, int32_t flags, Output& output) {
  Put(kFstMagic, output);
  PutString("vector", output);
  PutString("standard", output);
  Put(kVectorVersion, output);
  Put(flags, output);
  Put(kExpanded | kMutable | SortProperties(fst), output);
  Put<int64_t>(fst.start(), output);
  Put<int64_t>(fst.num_states(), output);
  Put<int64_t>(fst.num_arcs(), output);
}

void PutSymbols(const SymbolTable& symbols, Output& output) {
  Put(kSymbolTableMagic, output);
  PutString("words", output);
  Put<int64_t>(symbols.id_limit(), output);
  Put<int64_t>(symbols.size(), output);
  for (int32_t id = 0; id < symbols.id_limit(); ++id) {
    if (const std::string* symbol = symbols.FindSymbol(id)) {
      PutString(*symbol, output);
      Put<int64_t>(id, output);
    }
  }
}

template <typename T>
T Get(Input& input) {
  T value;
  input.Read(&value, sizeof value);
  return value;
}

std::string GetString(Input& input) {
  std::string text;
  for (int32_t left = Get<int32_t>(input); left > 0; --left) text += Get<char>(input);
  return text;
}

void SkipSymbols(Input& input) {
  if (Get<int32_t>(input) != kSymbolTableMagic) throw Error("the symbol table is damaged");
  GetString(input);
  Get<int64_t>(input);
  for (int64_t left = Get<int64_t>(input); left > 0; --left) {
    GetString(input);
    Get<int64_t>(input);
  }
}

bool IsCost(float cost) { return cost > -Transducer::kNever; }

Transducer GetVectorFst(Input& input) {
  if (input.PeekBytes(sizeof kFstMagic).size() < sizeof kFstMagic ||
      Get<int32_t>(input) != kFstMagic) {
    throw Error("not a binary FST; if it is text, compile it with fstcompile");
  }
  const std::string type = GetString(input);
  const std::string arc_type = GetString(input);
  if (type != "vector" || arc_type != "standard" || Get<int32_t>(input) != kVectorVersion) {
    throw Error(
        "expected a vector FST with standard arcs but found a {} FST with {} arcs; see "
        "fstconvert",
        Printable(type), Printable(arc_type));
  }
  const auto flags = Get<int32_t>(input);
  Get<uint64_t>(input);  // Properties.
  const auto start = Get<int64_t>(input);
  const auto num_states = Get<int64_t>(input);  // Negative if the writer did not know it.
  Get<int64_t>(input);                          // The number of arcs, often left at 0.
  if ((flags & kHasInputSymbols) != 0) SkipSymbols(input);
  if ((flags & kHasOutputSymbols) != 0) SkipSymbols(input);

  Transducer fst;
  std::vector<Arc> arcs;
  int64_t last_state = start;
  while (num_states < 0 ? input.Peek() != Input::kEnd : fst.num_states() < num_states) {
    const auto final_cost = Get<float>(input);
    bool is_sound = IsCost(final_cost);
    arcs.clear();
    for (int64_t left = Get<int64_t>(input); left > 0 && is_sound; --left) {
      const Arc& arc = arcs.emplace_back(Get<Arc>(input));
      is_sound = arc.input >= 0 && arc.output >= 0 && arc.next >= 0 && IsCost(arc.cost);
      last_state = std::max<int64_t>(last_state, arc.next);
    }
    if (!is_sound) throw Error("state {} is damaged", fst.num_states());
    fst.AddState(arcs, final_cost);
  }
  if (start < Transducer::kNoState || last_state >= fst.num_states()) {
    throw Error("the FST is damaged: it refers to a state beyond its {}", fst.num_states());
  }
  fst.SetStart(static_cast<int32_t>(start));
  return fst;
}

}  // namespace

void WriteVectorFst(const Transducer& fst, Output& output, const SymbolTable* symbols) {
  const int32_t flags = symbols != nullptr ? kHasInputSymbols | kHasOutputSymbols : 0;
  PutHeader(fst, flags, output);
  if (symbols != nullptr) {
    PutSymbols(*symbols, output);
    PutSymbols(*symbols, output);
  }
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    Put(fst.final_cost(state), output);
    const std::span<const Arc> arcs = fst.arcs(state);
    Put<int64_t>(arcs.size(), output);
    if (!arcs.empty()) output.Write(arcs.data(), arcs.size_bytes());
  }
}

Transducer ReadVectorFst(Input input) {
  Transducer fst = WithContext(input.name(), [&] { return GetVectorFst(input); });
  input.Close();
  return fst;
}

}  // namespace hearken
