#include "model/weights.h"

#include <algorithm>
#include <utility>

namespace hearken {
namespace {

Tensor RowOf(const std::vector<float>& values) {
  return Tensor::Of(ConstMatrixView(values.data(), 1, static_cast<int>(values.size())));
}

}  // namespace

void Weights::Add(const std::string& name, Tensor tensor, std::shared_ptr<const void> owner) {
  if (!entries_.try_emplace(name, Entry{tensor, std::move(owner)}).second)
    throw Error("the model has two arrays named {}", name);
}

void Weights::Add(const std::string& name, std::vector<float> vector) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(vector));
  Add(name, RowOf(*owner), owner);
}

void Weights::Add(const std::string& name, int8::QuantizedMatrix matrix) {
  const auto owner = std::make_shared<const int8::QuantizedMatrix>(std::move(matrix));
  Add(name, owner->View().values, owner);
  Add(name + ".row_scales", RowOf(owner->row_scales), owner);
  Add(name + ".col_scales", RowOf(owner->col_scales), owner);
}

const Tensor& Weights::Get(const std::string& name, int rows, int cols) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error("the model has no array named {}", name);
  const Tensor& tensor = found->second.tensor;
  if (tensor.rows != rows || tensor.cols != cols) {
    throw Error("the model's {} is {}x{}, but its sizes call for {}x{}", name, tensor.rows,
                tensor.cols, rows, cols);
  }
  return tensor;
}

WeightMatrix Weights::GetMatrix(const std::string& name, int rows, int cols) const {
  const Tensor& values = Get(name, rows, cols);
  if (values.type != DType::kInt8) return {values};
  return {values, GetVector(name + ".row_scales", rows), GetVector(name + ".col_scales", cols)};
}

std::span<const float> Weights::GetVector(const std::string& name, int size) const {
  const Tensor& values = Get(name, 1, size);
  if (values.type != DType::kFloat32) throw Error("the model's {} must hold floats", name);
  return values.As<float>().Row(0);
}

Precision Weights::precision() const {
  const auto is_quantized = [](const auto& entry) {
    return entry.second.tensor.type == DType::kInt8;
  };
  return std::ranges::any_of(entries_, is_quantized) ? Precision::kInt8 : Precision::kFp32;
}

}  // namespace hearken
