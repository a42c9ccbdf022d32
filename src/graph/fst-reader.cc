#include "graph/fst-reader.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <stdexcept>
#include <utility>

#include "graph/fst-header.h"
#include "graph/openfst.h"
#include "io/specifier.h"

namespace hearken {
namespace {

constexpr std::string_view kDamaged = "the FST is cut short or damaged; build or copy it again";

void RequireSound(bool condition) {
  if (!condition) throw Error("{}", kDamaged);
}

// OpenFst believes the lengths in a header and the offsets in a file's tables, and a false one
// crashes it. Only the types whose tables are checked here may reach it.
void CheckLayout(std::string_view bytes) {
  if (bytes.empty()) throw Error("there is no data; check the step that should have made the FST");
  if (!bytes.starts_with(kFstMagic)) {
    throw Error("not a binary FST; if it is text, compile it with fstcompile");
  }
  size_t offset = 0;
  const ReadBytes read = [&](void* data, size_t size) {
    RequireSound(offset + size <= bytes.size());
    std::memcpy(data, bytes.data() + offset, size);
    offset += size;
  };
  const FstHeader header = ReadFstHeader(read);
  RequireStandardGraph(header);
  const int64_t most_items = std::ssize(bytes) / 12;  // No state or arc is smaller.
  RequireSound(header.state_count >= -1 && header.state_count <= most_items && header.start >= -1 &&
               header.start < most_items);
  if (header.fst_type == "vector") return;

  RequireSound(header.state_count >= 0 && header.arc_count >= 0 && header.arc_count <= most_items);
  if (header.aligned) offset += -offset % 16;
  for (int64_t state = 0; state < header.state_count; ++state) {
    std::array<uint32_t, 5> entry{};  // A final cost, the first arc, the number of arcs, ...
    read(entry.data(), sizeof entry);
    RequireSound(int64_t{entry[1]} + entry[2] <= header.arc_count);
  }
}

std::unique_ptr<fst::script::FstClass> Parse(std::string bytes, const std::string& name) {
  const OpenFstGuard guard;
  std::istringstream stream(std::move(bytes));
  std::unique_ptr<fst::script::FstClass> parsed;
  // OpenFst reserves room for as many arcs as a state claims.
  try {
    parsed = std::unique_ptr<fst::script::FstClass>(fst::script::FstClass::Read(stream, name));
  } catch (const std::length_error&) {
    throw Error("{}", kDamaged);
  } catch (const std::bad_alloc&) {
    throw Error("the FST is damaged, or too large for the memory; build or copy it again");
  }
  guard.Require(parsed != nullptr, kDamaged);
  return parsed;
}

void CheckStates(const Transducer& fst) {
  RequireSound(fst.start() < fst.num_states());
  const auto is_cost = [](float cost) { return cost > -Transducer::kNever; };
  const auto is_sound = [&](const Transducer::Arc& arc) {
    return arc.input >= 0 && arc.output >= 0 && is_cost(arc.cost) && arc.next >= 0 &&
           arc.next < fst.num_states();
  };
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    if (!is_cost(fst.final_cost(state)) || !std::ranges::all_of(fst.arcs(state), is_sound)) {
      throw Error("state {} is damaged; build or copy the FST again", state);
    }
  }
}

}  // namespace

Transducer ReadFst(Input input) {
  std::string bytes = input.ReadAll();
  input.Close();
  return WithContext(input.name(), [&] {
    CheckLayout(bytes);
    const std::unique_ptr<fst::script::FstClass> parsed = Parse(std::move(bytes), input.name());
    Transducer fst = FromOpenFst(*parsed);
    CheckStates(fst);
    if (fst.start() == Transducer::kNoState) {
      throw Error("the FST is empty; check the step that made it");
    }
    return fst;
  });
}

Transducer ReadFst(const std::string& name) {
  if (IsTableSpecifier(name)) {
    throw UsageError("{}: tables of FSTs are not supported; give one FST", Printable(name));
  }
  return ReadFst(Input(name));
}

}  // namespace hearken
