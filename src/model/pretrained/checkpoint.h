#pragma once
#include <deque>
#include <initializer_list>
#include <map>
#include <string>

#include "matrix/matrix.h"
#include "model/pretrained/model-folder.h"
#include "model/pretrained/safetensors.h"
#include "model/pretrained/transformers-config.h"

namespace hearken {

// A Hugging Face model's tensors, from one safetensors file or its shards. Threads may share it.
class PretrainedCheckpoint {
 public:
  // The tensors of MMS's adapter.LANGUAGE.safetensors replace the model's, if a language is given.
  PretrainedCheckpoint(const ModelFolder& folder, TransformersConfig config,
                       const std::string& language);

  const TransformersConfig& config() const { return config_; }

  bool Has(const std::string& name) const { return homes_.contains(name); }
  // As a matrix with a row for each of the first dimension. Throws Error unless it has this shape.
  Matrix Read(const std::string& name, std::initializer_list<int64_t> shape) const;

  // NAME.weight, with NAME.bias or zeros as one more column. A convolution's [outputs, inputs,
  // taps] becomes [outputs, taps, inputs], which is the order of its frames in memory.
  Matrix ReadAffine(const std::string& name, std::initializer_list<int64_t> shape,
                    bool has_bias = true) const;
  // Each is a row of scales and a row of shifts.
  Matrix ReadLayerNorm(const std::string& name, int size) const;
  Matrix ReadBatchNorm(const std::string& name, int size) const;
  // The affine maps of queries, keys and values, one below the other. The first are divided by the
  // square root of a head's size.
  Matrix ReadAttention(const std::string& prefix, bool has_bias) const;
  // The output layer, with the blank's row moved to the front.
  Matrix ReadHead(const std::string& name, std::initializer_list<int64_t> shape) const;

 private:
  void Open(const std::string& path);

  std::string name_;
  TransformersConfig config_;
  std::deque<SafetensorsFile> files_;
  std::map<std::string, const SafetensorsFile*> homes_;
};

// Each of MMS's languages has its own number of tokens.
int CountAdapterOutputs(const ModelFolder& folder, const std::string& language);

// The affine map of weights that are [outputs, inputs, taps]; `bias` may be empty.
Matrix MakeAffine(ConstMatrixView weights, int taps, ConstMatrixView bias);
Matrix Scaled(Matrix values, float factor);
Matrix Transposed(ConstMatrixView values);

}  // namespace hearken
