#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <span>
#include <string_view>

#include "base/random.h"

// The layout of a compact graph's file, which docs/model-formats.md describes. Numbers are
// little-endian. The sections follow the preamble in the order of Section, each at a multiple of
// kAlignment, and the trailer follows them.
namespace hearken::compact {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view kMagic = "HearkenGraph";
inline constexpr uint32_t kVersion = 1;  // Follows the magic.
inline constexpr size_t kAlignment = 16;

enum Section {
  kArcs,          // Arc.
  kStates,        // State.
  kBlockSums,     // uint64_t: the checksum of each block of arcs, then of each block of states.
  kCells,         // int32_t: each spelling's units, then its word, negated.
  kSpellings,     // Spelling, in order of word.
  kWords,         // Word, by id, and one more that ends the last.
  kWordsByName,   // int32_t: the ids in the byte order of the names.
  kUnitNameEnds,  // uint32_t: where each unit's name ends in kNames; the blank's is empty.
  kNames,         // char: those of the units, then those of the words.
  kSectionCount
};

inline constexpr size_t kBlockSize = 32;  // Arcs or states.
inline constexpr uint32_t kNoState = UINT32_MAX;
inline constexpr size_t kMostCells = size_t{1} << 28;

// An edge of a state's prefix tree. The arcs of one node lie together, in order of unit, and
// before the arc that leads to them.
struct Arc {
  static constexpr uint32_t kLeaf = uint32_t{1} << 31;

  int32_t unit;
  float cost;       // Negative only at the root.
  uint32_t target;  // The node's first arc; for a leaf, the state that follows its word.
  uint32_t extent;  // The node's number of arcs; for a leaf, kLeaf plus the cell of `unit`.

  bool is_leaf() const { return extent >= kLeaf; }
  uint32_t cell() const { return extent - kLeaf; }
};

// A state of the language model or grammar.
struct State {
  uint32_t first_arc;  // Of its tree's root.
  uint32_t arc_count;
  uint32_t backoff;  // A lower state, or kNoState.
  float backoff_cost;
  float least_cost;  // Of any root arc here or after backing off; infinite if there is none.
  float final_cost;  // Here or after backing off; infinite if no sentence can end.
};

struct Spelling {
  uint32_t first_cell;
  uint32_t length;
  float cost;  // Already in the arcs.
};

struct Word {
  uint32_t name_begin;
  uint32_t first_spelling;
  uint32_t has_arcs;  // 0 or 1.
};

enum class Separator : uint32_t { kNone, kOptional, kRequired };

// What a word, or the start of an utterance, pays for the choice of an optional separator after it.
constexpr float SeparatorCost(Separator separator, int32_t separator_unit, int32_t last_unit) {
  const bool has_choice = separator == Separator::kOptional && last_unit != separator_unit;
  return has_choice ? std::numbers::ln2_v<float> : 0;
}

struct Trailer {
  uint64_t counts[kSectionCount];  // Of elements.
  uint32_t start;
  Separator separator;
  int32_t separator_unit;
  float new_word_cost;  // In state 0, where all back-off ends; infinite for a grammar.
  uint64_t checksum;    // Of the bytes from kCells up to here.
};

// Changes with any one 8-byte word, and almost surely with any other damage. Its four lanes run
// several times as fast as a CRC, which matters because it is taken during the search.
inline uint64_t Checksum(std::string_view bytes) {
  std::array<uint64_t, 4> lanes{1, 2, 3, 4};
  const auto mix = [&](const char* data) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      uint64_t word = 0;
      std::memcpy(&word, data + lane * sizeof word, sizeof word);
      lanes[lane] = std::rotl((lanes[lane] ^ word) * kGoldenRatio64, 29);
    }
  };
  uint64_t sum = bytes.size();
  for (; bytes.size() >= sizeof lanes; bytes.remove_prefix(sizeof lanes)) mix(bytes.data());
  std::array<char, sizeof lanes> rest{};
  std::copy(bytes.begin(), bytes.end(), rest.begin());
  mix(rest.data());
  for (const uint64_t lane : lanes) sum = Scramble(sum ^ lane);
  return sum;
}

constexpr size_t Padded(size_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

template <typename T>
std::string_view BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

constexpr size_t BlockCount(size_t size) { return (size + kBlockSize - 1) / kBlockSize; }

template <typename T>
std::span<const T> Block(std::span<const T> values, size_t block) {
  const std::span<const T> rest = values.subspan(block * kBlockSize);
  return rest.first(std::min(rest.size(), kBlockSize));
}

}  // namespace hearken::compact
