#pragma once
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "matrix/precision.h"
#include "matrix/quantized-matrix.h"

namespace hearken {

// A model's arrays by name, as they are stored. Their values never change, so copies share them.
class Weights {
 public:
  // `owner` keeps the values alive: an array, say, or a mapped file.
  void Add(const std::string& name, Tensor tensor, std::shared_ptr<const void> owner);
  void Add(const std::string& name, std::vector<float> vector);
  // Its scales become NAME.row_scales and NAME.col_scales.
  void Add(const std::string& name, int8::QuantizedMatrix matrix);

  // Each throws Error, naming the array, if it is missing or has another shape.
  WeightMatrix GetMatrix(const std::string& name, int rows, int cols) const;
  std::span<const float> GetVector(const std::string& name, int size) const;

  // kInt8 if any matrix is quantised, and otherwise kFp32.
  Precision precision() const;

 private:
  struct Entry {
    Tensor tensor;
    std::shared_ptr<const void> owner;
  };

  const Tensor& Get(const std::string& name, int rows, int cols) const;

  std::map<std::string, Entry> entries_;
};

}  // namespace hearken
