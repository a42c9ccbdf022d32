#pragma once
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace hearken {

// Rows of different lengths, stored as one array of values and one of offsets.
template <typename T>
class Ragged {
 public:
  Ragged() = default;
  Ragged(std::initializer_list<std::vector<T>> rows) {
    for (const std::vector<T>& row : rows) Append(row);
  }

  void Append(std::span<const T> row) {
    values_.insert(values_.end(), row.begin(), row.end());
    offsets_.push_back(values_.size());
  }

  int size() const { return static_cast<int>(offsets_.size()) - 1; }
  std::span<const T> operator[](int row) const {
    return {values_.data() + offsets_[row], offsets_[row + 1] - offsets_[row]};
  }

  std::span<const T> values() const { return values_; }
  std::span<const size_t> offsets() const { return offsets_; }

 private:
  std::vector<T> values_;
  std::vector<size_t> offsets_{0};
};

}  // namespace hearken
