#pragma once
#include <span>
#include <vector>

namespace hearken {

// How the frames of several utterances share one matrix with no padding. Utterances go longest
// first and rows go time-major: step t is one block of rows, with a row for each utterance that
// is longer than t.
class BatchLayout {
 public:
  BatchLayout() = default;

  // `lengths` must be positive, never rising, and sum to an int.
  explicit BatchLayout(std::vector<int> lengths);

  int size() const { return static_cast<int>(lengths_.size()); }
  int steps() const { return static_cast<int>(offsets_.size()) - 1; }
  int rows() const { return offsets_.back(); }

  int length(int utterance) const { return lengths_[utterance]; }
  // The number of utterances that have a frame at `step`.
  int active(int step) const { return offsets_[step + 1] - offsets_[step]; }
  int row(int utterance, int step) const { return offsets_[step] + utterance; }

  std::span<const int> lengths() const { return lengths_; }
  std::span<const int> offsets() const { return offsets_; }

 private:
  std::vector<int> lengths_;
  std::vector<int> offsets_{0};
};

}  // namespace hearken
