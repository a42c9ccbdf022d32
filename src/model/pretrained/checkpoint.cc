#include "model/pretrained/checkpoint.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.h"
#include "model/pretrained/json-settings.h"

namespace hearken {
namespace {

std::set<std::string> ListShards(const std::string& index) {
  const JsonSettings homes = JsonSettings(index).Object("weight_map");
  std::set<std::string> shards;
  for (const std::string& tensor : homes.Keys()) {
    const std::string shard = homes.Text(tensor.c_str(), "");
    if (!shard.ends_with(".safetensors") ||
        shard.find_first_of(std::string("/\0", 2)) != std::string::npos)
      homes.Refuse(tensor.c_str(), "a safetensors file in the model's own folder");
    shards.insert(shard);
  }
  return shards;
}

[[noreturn]] void RefusePickle(const ModelFolder& folder, std::string_view file) {
  throw Error(
      "{} has its weights only in {}, a Python pickle, which can run code when it is read; load "
      "the model in transformers, write it with save_pretrained, and name that folder",
      folder.name, file);
}

std::string FetchAdapter(const ModelFolder& folder, const std::string& language) {
  const std::string stem = "adapter." + language;
  if (!folder.has(stem + ".safetensors") && folder.has(stem + ".bin"))
    RefusePickle(folder, stem + ".bin");
  return folder.Require(stem + ".safetensors");
}

}  // namespace

PretrainedCheckpoint::PretrainedCheckpoint(const ModelFolder& folder, TransformersConfig config,
                                           const std::string& language)
    : name_(folder.name), config_(std::move(config)) {
  if (const std::string whole = folder.fetch("model.safetensors"); !whole.empty()) {
    Open(whole);
  } else if (const std::string index = folder.fetch("model.safetensors.index.json");
             !index.empty()) {
    for (const std::string& shard : ListShards(index)) Open(folder.Require(shard));
  } else {
    for (const char* pickle : {"pytorch_model.bin", "pytorch_model.bin.index.json"}) {
      if (folder.has(pickle)) RefusePickle(folder, pickle);
    }
    folder.Require("model.safetensors");
  }
  if (!language.empty()) Open(FetchAdapter(folder, language));
  // Wav2Vec2Model and HubertModel are saved without the prefix that a model with a head has.
  if (Has("feature_projection.projection.weight")) config_.prefix.clear();
}

int CountAdapterOutputs(const ModelFolder& folder, const std::string& language) {
  const SafetensorsFile adapter(FetchAdapter(folder, language));
  const auto head = adapter.entries().find("lm_head.bias");
  if (head == adapter.entries().end() || head->second.shape.size() != 1)
    throw Error("{} has no lm_head.bias, and so is not an adapter", adapter.path());
  return static_cast<int>(std::min<int64_t>(head->second.shape[0], INT32_MAX));
}

void PretrainedCheckpoint::Open(const std::string& path) {
  for (const auto& [name, entry] : files_.emplace_back(path).entries())
    homes_[name] = &files_.back();
}

Matrix PretrainedCheckpoint::Read(const std::string& name,
                                  std::initializer_list<int64_t> shape) const {
  const auto found = homes_.find(name);
  if (found == homes_.end()) throw Error("the weights of {} lack the tensor {}", name_, name);
  std::vector<float> values = found->second->ReadFloats(name, shape);
  const auto rows = static_cast<int>(*shape.begin());
  const auto cols = static_cast<int>(values.size() / rows);
  return {rows, cols, std::move(values)};
}

Matrix PretrainedCheckpoint::ReadAffine(const std::string& name,
                                        std::initializer_list<int64_t> shape, bool has_bias) const {
  const Matrix weights = Read(name + ".weight", shape);
  return MakeAffine(weights, static_cast<int>(weights.cols() / shape.begin()[1]),
                    has_bias ? Read(name + ".bias", {weights.rows()}) : Matrix());
}

Matrix PretrainedCheckpoint::ReadLayerNorm(const std::string& name, int size) const {
  return Transposed(MakeAffine(Read(name + ".weight", {size}), 1, Read(name + ".bias", {size})));
}

Matrix PretrainedCheckpoint::ReadBatchNorm(const std::string& name, int size) const {
  constexpr float kEpsilon = 1e-5F;
  Matrix norm = ReadLayerNorm(name, size);
  const Matrix means = Read(name + ".running_mean", {size});
  const Matrix variances = Read(name + ".running_var", {size});
  for (int i = 0; i < size; ++i) {
    norm(0, i) /= std::sqrt(variances(i, 0) + kEpsilon);
    norm(1, i) -= norm(0, i) * means(i, 0);
  }
  return norm;
}

Matrix PretrainedCheckpoint::ReadAttention(const std::string& prefix, bool has_bias) const {
  const int width = config_.encoder.width;
  const int depth = width / config_.encoder.heads;
  std::vector<float> values;
  for (const std::string_view part : {"q_proj", "k_proj", "v_proj"}) {
    const Matrix affine =
        Scaled(ReadAffine(fmt::format("{}{}", prefix, part), {width, width}, has_bias),
               values.empty() ? 1 / std::sqrt(static_cast<float>(depth)) : 1);
    values.insert(values.end(), affine.values().begin(), affine.values().end());
  }
  return {3 * width, width + 1, std::move(values)};
}

Matrix PretrainedCheckpoint::ReadHead(const std::string& name,
                                      std::initializer_list<int64_t> shape) const {
  if (!Has(name + ".weight")) {
    throw Error(
        "{} has no CTC output layer, {}; name a model that was fine-tuned to recognise speech, or "
        "train on this one with hearken train --from",
        name_, name);
  }
  Matrix head = ReadAffine(name, shape);
  float* const blank = &head(config_.encoder.blank, 0);
  std::rotate(head.data(), blank, blank + head.cols());
  return head;
}

Matrix MakeAffine(ConstMatrixView weights, int taps, ConstMatrixView bias) {
  const int inputs = weights.cols() / taps;
  Matrix affine(weights.rows(), weights.cols() + 1);
  for (int row = 0; row < weights.rows(); ++row) {
    for (int tap = 0; tap < taps; ++tap) {
      for (int input = 0; input < inputs; ++input)
        affine(row, tap * inputs + input) = weights(row, input * taps + tap);
    }
    if (!bias.empty()) affine(row, weights.cols()) = bias(row, 0);
  }
  return affine;
}

Matrix Scaled(Matrix values, float factor) {
  for (float& value : values.values()) value *= factor;
  return values;
}

Matrix Transposed(ConstMatrixView values) {
  Matrix result(values.cols(), values.rows());
  for (int row = 0; row < values.rows(); ++row) {
    for (int col = 0; col < values.cols(); ++col) result(col, row) = values(row, col);
  }
  return result;
}

}  // namespace hearken
