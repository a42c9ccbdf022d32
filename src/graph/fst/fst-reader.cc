#include "graph/fst/fst-reader.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/fst-header.h"
#include "io/specifier.h"

// OpenFst believes a file's counts and offsets, and a false one crashes it or fills the memory.
// Here, room is made only for what has been read.

namespace hearken {
namespace {

void RequireSound(bool condition) {
  if (!condition) throw Error("the FST is cut short or damaged; build or copy it again");
}

class FstParser {
 public:
  explicit FstParser(Input& input) : input_(input) {}

  Transducer Parse() && {
    const FstHeader header = ReadFstHeader([&](void* data, size_t size) { Read(data, size); });
    RequireStandardGraph(header);
    header.fst_type == "vector" ? ReadVectorStates(header) : ReadConstStates(header);
    RequireSound(header.start >= Transducer::kNoState && header.start < fst_.num_states());
    fst_.SetStart(static_cast<int32_t>(header.start));
    return std::move(fst_);
  }

 private:
  void Read(void* data, size_t size) {
    for (size_t done = 0; done < size;) {
      const size_t count = input_.ReadSome(static_cast<char*>(data) + done, size - done);
      RequireSound(count > 0);
      done += count;
    }
    offset_ += size;
  }

  void Align(const FstHeader& header) {
    std::array<char, 16> padding{};
    if (header.aligned) Read(padding.data(), -offset_ % padding.size());
  }

  void ReadState(float final_cost, uint64_t arc_count) {
    constexpr uint64_t kArcsAtOnce = 4096;
    for (arcs_.clear(); arcs_.size() < arc_count;) {
      const size_t done = arcs_.size();
      const size_t count = std::min(arc_count - done, kArcsAtOnce);
      arcs_.resize(done + count);
      Read(&arcs_[done], count * sizeof(Transducer::Arc));
    }
    fst_.AddState(arcs_, final_cost);
  }

  void ReadVectorStates(const FstHeader& header) {
    RequireSound(header.state_count >= -1);
    while (header.state_count == -1 ? input_.Peek() != Input::kEnd
                                    : fst_.num_states() < header.state_count) {
      float final_cost = 0;
      uint64_t arc_count = 0;
      Read(&final_cost, sizeof final_cost);
      Read(&arc_count, sizeof arc_count);
      ReadState(final_cost, arc_count);
    }
  }

  void ReadConstStates(const FstHeader& header) {
    struct Entry {
      float final_cost;
      uint32_t first_arc;
      uint32_t arc_count;
      std::array<uint32_t, 2> epsilon_counts;
    };
    RequireSound(header.state_count >= 0);
    Align(header);
    std::vector<Entry> entries;
    while (std::ssize(entries) < header.state_count) Read(&entries.emplace_back(), sizeof(Entry));
    Align(header);
    for (const Entry& entry : entries) {
      RequireSound(entry.first_arc == fst_.num_arcs());
      ReadState(entry.final_cost, entry.arc_count);
    }
    RequireSound(header.arc_count == static_cast<int64_t>(fst_.num_arcs()));
  }

  Input& input_;
  size_t offset_ = 0;
  Transducer fst_;
  std::vector<Transducer::Arc> arcs_;
};

void CheckStates(const Transducer& fst) {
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
  const std::string_view start = input.PeekBytes(kFstMagic.size());
  Transducer result = WithContext(input.name(), [&] {
    if (start.empty()) {
      throw Error("there is no data; check the step that should have made the FST");
    }
    if (start != kFstMagic) {
      throw Error("not a binary FST; if it is text, compile it with fstcompile");
    }
    Transducer fst = FstParser(input).Parse();
    CheckStates(fst);
    if (fst.start() == Transducer::kNoState) {
      throw Error("the FST is empty; check the step that made it");
    }
    return fst;
  });
  input.Close();
  return result;
}

Transducer ReadFst(const std::string& name) {
  if (IsTableSpecifier(name)) {
    throw UsageError("{}: tables of FSTs are not supported; give one FST", Printable(name));
  }
  return ReadFst(Input(name));
}

}  // namespace hearken
