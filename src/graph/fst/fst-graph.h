#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/file-image.h"

namespace hearken {

// A SearchGraph in one of OpenFst's files, vector or const, with standard arcs: tokens in, words
// out. The arcs are used where they lie in the file, after one pass that checks them all.
class FstGraph {
 public:
  using State = int32_t;

  // `name` is an extended file name, as for Input.
  explicit FstGraph(const std::string& name) : FstGraph(FileImage(name)) {}
  explicit FstGraph(FileImage image);

  const std::string& name() const { return image_.name(); }
  int32_t state_count() const { return static_cast<int32_t>(states_.size()); }
  int32_t largest_token() const { return largest_token_; }

  State Start() const { return start_; }
  float FinalCost(State state) const { return states_[state].final_cost; }

  void Prefetch(State state) const { __builtin_prefetch(FirstArc(states_[state])); }

  template <typename Visit>
  void ForEachTokenArc(State state, Visit visit) const {
    const StoredState& stored = states_[state];
    const StoredArc* arc = FirstArc(stored);
    for (const StoredArc* end = arc + stored.arc_count; arc != end; ++arc) {
      visit(arc->token, arc->word, arc->cost, arc->target);
    }
  }

  bool HasEpsilonArcs(State state) const { return states_[state].epsilon_count > 0; }

  template <typename Visit>
  void ForEachEpsilonArc(State state, Visit visit) const {
    const StoredState& stored = states_[state];
    const StoredArc* arc = FirstArc(stored);
    for (uint32_t left = stored.epsilon_count; left > 0; ++arc) {
      if (arc->token != 0) continue;
      visit(arc->word, arc->cost, arc->target);
      --left;
    }
  }

 private:
  // As a const file lays them out. They are packed because a file need not align them.
  struct [[gnu::packed, gnu::may_alias]] StoredArc {
    int32_t token;
    int32_t word;
    float cost;
    int32_t target;
  };
  struct [[gnu::packed, gnu::may_alias]] StoredState {
    float final_cost;
    uint32_t position;  // Of the first arc, in units of position_bytes_.
    uint32_t arc_count;
    uint32_t epsilon_count;  // Arcs with no token.
    uint32_t wordless_count;
  };

  const StoredArc* FirstArc(const StoredState& state) const {
    return reinterpret_cast<const StoredArc*>(arcs_ + state.position * position_bytes_);
  }

  class Cursor;
  void Load();
  void LoadConst(Cursor& cursor, bool aligned, int64_t state_count, int64_t arc_count);
  void LoadVector(Cursor& cursor, int64_t state_count);
  // Returns the number of arcs with no token.
  uint32_t CheckState(size_t id, const StoredState& state);

  FileImage image_;
  std::vector<StoredState> index_;  // A vector file has no table of states.
  std::span<const StoredState> states_;
  const char* arcs_ = nullptr;
  size_t position_bytes_ = 0;
  State start_ = 0;
  int32_t largest_token_ = 0;
  int32_t largest_target_ = 0;
};

}  // namespace hearken
