#include "graph/fst/fst-graph.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/fst-header.h"

namespace hearken {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Error Damaged(std::string_view detail) {
  return Error("the graph is damaged: {}; build it again", detail);
}

Error Empty() {
  return Error("the graph is empty; check the lexicon and language model that it was built from");
}

}  // namespace

class FstGraph::Cursor {
 public:
  explicit Cursor(std::string_view bytes) : bytes_(bytes) {}

  size_t left() const { return bytes_.size() - offset_; }

  // Passes over `count` items of `size` bytes, and returns the first.
  const char* Take(uint64_t count, size_t size) {
    if (count > left() / size) {
      throw Error("the graph is cut short or damaged at byte {} of {}; build or copy it again",
                  offset_, bytes_.size());
    }
    return bytes_.data() + std::exchange(offset_, offset_ + count * size);
  }

  void Read(void* data, size_t size) { std::memcpy(data, Take(size, 1), size); }
  void Align() { Take(-offset_ % 16, 1); }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
};

FstGraph::FstGraph(FileImage image) : image_(std::move(image)) {
  image_.Load(image_.bytes());
  WithContext(image_.name(), [&] { Load(); });
}

void FstGraph::Load() {
  if (image_.bytes().empty()) throw Empty();
  if (!image_.bytes().starts_with(kFstMagic)) {
    throw Error(
        "expected a binary graph such as TLG.fst, but found \"{}\"; fstcompile converts text",
        Printable(image_.bytes().substr(0, 16)));
  }
  Cursor cursor(image_.bytes());
  const FstHeader header = ReadFstHeader([&](void* data, size_t size) { cursor.Read(data, size); });
  RequireStandardGraph(header);
  if (header.fst_type == "const") {
    LoadConst(cursor, header.aligned, header.state_count, header.arc_count);
  } else {
    LoadVector(cursor, header.state_count);
  }
  if (states_.empty() || header.start == -1) throw Empty();
  if (states_.size() > std::numeric_limits<State>::max()) throw Damaged("it has too many states");
  if (header.start < 0 || header.start >= state_count()) {
    throw Damaged(fmt::format("it starts at state {} of {}", header.start, state_count()));
  }
  if (largest_target_ >= state_count()) {
    throw Damaged(fmt::format("an arc leads to state {} of {}", largest_target_, state_count()));
  }
  start_ = static_cast<State>(header.start);
}

void FstGraph::LoadConst(Cursor& cursor, bool aligned, int64_t state_count, int64_t arc_count) {
  if (aligned) cursor.Align();
  states_ = {reinterpret_cast<const StoredState*>(cursor.Take(state_count, sizeof(StoredState))),
             static_cast<size_t>(state_count)};
  if (aligned) cursor.Align();
  arcs_ = cursor.Take(arc_count, sizeof(StoredArc));
  position_bytes_ = sizeof(StoredArc);
  int64_t position = 0;
  for (size_t id = 0; id < states_.size(); ++id) {
    const StoredState& state = states_[id];
    if (state.position != position || (position += state.arc_count) > arc_count ||
        CheckState(id, state) != state.epsilon_count) {
      throw Damaged(fmt::format("the entry of state {} does not match its arcs", id));
    }
  }
}

// Each state is a final cost, a 64-bit count and that many arcs.
void FstGraph::LoadVector(Cursor& cursor, int64_t state_count) {
  constexpr size_t kStateBytes = sizeof(float) + sizeof(uint64_t);
  position_bytes_ = sizeof(float);
  if (cursor.left() / position_bytes_ > std::numeric_limits<uint32_t>::max()) {
    throw Error("a vector graph may have 16 GiB; convert it with fstconvert --fst_type=const");
  }
  arcs_ = cursor.Take(0, 1);
  const bool counted = state_count >= 0;
  if (counted) index_.reserve(std::min<size_t>(state_count, cursor.left() / kStateBytes));
  while (counted ? std::ssize(index_) < state_count : cursor.left() > 0) {
    float final_cost = 0;
    uint64_t arc_count = 0;
    cursor.Read(&final_cost, sizeof final_cost);
    cursor.Read(&arc_count, sizeof arc_count);
    const size_t position = (cursor.Take(arc_count, sizeof(StoredArc)) - arcs_) / sizeof(float);
    StoredState state{final_cost, static_cast<uint32_t>(position), static_cast<uint32_t>(arc_count),
                      0, 0};
    state.epsilon_count = CheckState(index_.size(), state);
    index_.push_back(state);
  }
  states_ = index_;
}

inline uint32_t FstGraph::CheckState(size_t id, const StoredState& state) {
  uint32_t epsilon_count = 0;
  int32_t signs = 0;
  int32_t token = largest_token_;
  int32_t target = largest_target_;
  bool usable_costs = state.final_cost > -kInfinity;
  for (const StoredArc& arc : std::span(FirstArc(state), state.arc_count)) {
    epsilon_count += arc.token == 0 ? 1 : 0;
    signs |= arc.token | arc.word | arc.target;
    token = arc.token > token ? arc.token : token;
    target = arc.target > target ? arc.target : target;
    usable_costs &= arc.cost > -kInfinity;
  }
  if (signs < 0 || !usable_costs) [[unlikely]] {
    throw Damaged(fmt::format("state {} has {}", id,
                              signs < 0 ? "a negative label or target" : "a NaN or -inf cost"));
  }
  largest_token_ = token;
  largest_target_ = target;
  return epsilon_count;
}

}  // namespace hearken
