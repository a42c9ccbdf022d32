#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/ragged.h"
#include "model/lstm/packed-frames.h"

namespace hearken {

// What an utterance's labels are: its units in order, for CTC, or a class for each frame.
enum class Targets { kSequence, kEachFrame };

// An utterance, ready for the network.
struct Example {
  std::string key;
  Matrix feats;
  std::vector<int32_t> labels;
  uint64_t seed = 0;  // For its dropout masks.
  // For consistency regularisation: the same frames with other masks. All of a batch's examples
  // have one, or none has.
  Matrix second_view = {};

  int64_t frames() const { return feats.rows() + second_view.rows(); }
};

struct Skip {
  std::string key;
  std::string reason;
};

// Why CTC cannot learn from this example; empty if it can.
std::string ExampleFault(const Example& example);
// The same, but judging only whether it has enough frames for its labels.
std::string LengthFault(const Example& example);

// Examples that go through the network together. Everything is in the layout's order, in which
// an example's views are neighbours.
struct SubBatch {
  explicit SubBatch(std::span<const Example> examples);

  // The examples again, in the order first given.
  std::vector<Example> Unpack() const;

  // Of the layout's utterance.
  const std::string& Key(int utterance) const { return keys[utterance / views]; }
  int PlaceOf(int utterance) const { return packed.sources[utterance] / views; }

  int views = 1;
  PackedFrames packed;
  std::vector<std::string> keys;  // One for each example.
  Ragged<int32_t> labels;
  std::vector<uint64_t> seeds;
};

// The examples of one update, whose parts add up their gradients, and the utterances that were
// passed over while they were gathered.
struct Batch {
  std::vector<SubBatch> parts;
  std::vector<Skip> skips;

  // Makes parts of neighbouring examples with at most `max_frames` frames; a longer example gets
  // a part to itself.
  void AddParts(std::span<const Example> examples, int64_t max_frames);
};

}  // namespace hearken
