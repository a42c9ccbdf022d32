#pragma once
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"

namespace hearken {

// Where a view's values live. Only a Backend may touch device memory.
enum class Memory { kHost, kDevice };

// A row-major window on values that something else owns.
template <typename T, Memory kMemory = Memory::kHost>
class BasicView {
 public:
  BasicView() = default;
  BasicView(T* data, int rows, int cols) : BasicView(data, rows, cols, cols) {}
  BasicView(T* data, int rows, int cols, ptrdiff_t stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}

  // NOLINTNEXTLINE(google-explicit-constructor): adding const is always safe.
  operator BasicView<const T, kMemory>() const { return {data_, rows_, cols_, stride_}; }

  T* data() const { return data_; }
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  ptrdiff_t stride() const { return stride_; }  // Values from one row to the next.
  size_t size() const { return static_cast<size_t>(rows_) * cols_; }
  bool empty() const { return size() == 0; }

  std::span<T> Row(int row) const requires(kMemory == Memory::kHost) {
    return {data_ + row * stride_, static_cast<size_t>(cols_)};
  }
  T& operator()(int row, int col) const requires(kMemory == Memory::kHost) {
    return data_[row * stride_ + col];
  }

  BasicView Rows(int first, int count) const {
    HEARKEN_CHECK(first >= 0 && count >= 0 && count <= rows_ - first);
    return {data_ + first * stride_, count, cols_, stride_};
  }
  BasicView Cols(int first, int count) const {
    HEARKEN_CHECK(first >= 0 && count >= 0 && count <= cols_ - first);
    return {data_ + first, rows_, count, stride_};
  }

 private:
  T* data_ = nullptr;
  int rows_ = 0;
  int cols_ = 0;
  ptrdiff_t stride_ = 0;
};

// A row-major matrix in host memory, with no gaps between rows.
template <typename T>
class BasicMatrix {
 public:
  BasicMatrix() = default;

  // Filled with zeros.
  BasicMatrix(int rows, int cols) : rows_(rows), cols_(cols), values_(Area(rows, cols)) {}

  BasicMatrix(int rows, int cols, std::vector<T> values)
      : rows_(rows), cols_(cols), values_(std::move(values)) {
    HEARKEN_CHECK(values_.size() == Area(rows, cols));
  }

  explicit BasicMatrix(BasicView<const T> source) : rows_(source.rows()), cols_(source.cols()) {
    values_.reserve(source.size());
    for (int row = 0; row < rows_; ++row) {
      values_.insert(values_.end(), source.Row(row).begin(), source.Row(row).end());
    }
  }

  int rows() const { return rows_; }
  int cols() const { return cols_; }
  size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }

  BasicView<T> View() { return {data(), rows_, cols_}; }
  BasicView<const T> View() const { return {data(), rows_, cols_}; }
  // NOLINTBEGIN(google-explicit-constructor): a matrix goes wherever a view is wanted.
  operator BasicView<T>() { return View(); }
  operator BasicView<const T>() const { return View(); }
  // NOLINTEND(google-explicit-constructor)

  std::span<T> Row(int row) { return View().Row(row); }
  std::span<const T> Row(int row) const { return View().Row(row); }
  T& operator()(int row, int col) { return View()(row, col); }
  const T& operator()(int row, int col) const { return View()(row, col); }

  // A matrix with no rows takes the columns of `more`, which must not be a view of it.
  void AppendRows(BasicView<const T> more) {
    if (more.rows() == 0) return;
    HEARKEN_CHECK(rows_ == 0 || more.cols() == cols_);
    for (int row = 0; row < more.rows(); ++row)
      values_.insert(values_.end(), more.Row(row).begin(), more.Row(row).end());
    rows_ += more.rows();
    cols_ = more.cols();
  }

  // Keeps `count` rows, from `first` on.
  void KeepRows(int first, int count) {
    HEARKEN_CHECK(first >= 0 && count >= 0 && count <= rows_ - first);
    values_.resize(Area(first + count, cols_));
    values_.erase(values_.begin(), values_.begin() + static_cast<ptrdiff_t>(Area(first, cols_)));
    rows_ = count;
  }
  void DropRows(int count) { KeepRows(count, rows_ - count); }  // The first ones.

  bool operator==(const BasicMatrix&) const = default;

 private:
  static size_t Area(int rows, int cols) {
    HEARKEN_CHECK(rows >= 0 && cols >= 0);
    return static_cast<size_t>(rows) * cols;
  }

  int rows_ = 0;
  int cols_ = 0;
  std::vector<T> values_;
};

using Matrix = BasicMatrix<float>;
using DoubleMatrix = BasicMatrix<double>;
using MatrixView = BasicView<float>;
using ConstMatrixView = BasicView<const float>;

// Whether no value is NaN or infinite.
bool AllFinite(std::span<const float> values);
bool AllFinite(ConstMatrixView matrix);

}  // namespace hearken
