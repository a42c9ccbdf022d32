#pragma once
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/output.h"
#include "matrix/device-buffer.h"
#include "matrix/encoder-ops.h"
#include "model/pretrained/checkpoint.h"

namespace hearken {

// One of an encoder's arrays in Hearken's own layout, and how to make it from a checkpoint.
struct ArraySpec {
  enum class Kind {
    kPlain,      // Used as it is.
    kSensitive,  // An affine map, [outputs, inputs + 1], which is never run in 8 bits.
    kBulk,       // One that may be.
  };

  std::string name;
  Kind kind;
  int rows;
  int cols;
  std::function<Matrix(const PretrainedCheckpoint&)> convert;
};

// Where arrays come from: a checkpoint, or else a file that WriteArrays wrote.
struct ArraySource {
  std::shared_ptr<const PretrainedCheckpoint> checkpoint;
  std::shared_ptr<const SafetensorsFile> stored;

  // Quantised weights are widened.
  Matrix Read(const ArraySpec& spec) const;
};

// As a safetensors file. If they are `quantized`, the bulk of them are stored as the CPU runs them.
void WriteArrays(std::span<const ArraySpec> specs, const ArraySource& source, bool quantized,
                 int threads, Output& output);

// The arrays, ready for a backend's precision. Quantised ones are used where their file is mapped.
// The backend must outlive this.
class PackedArrays {
 public:
  struct Array {
    ConstDeviceView values;
    LinearShape shape = {};  // Of an affine map.
    Matrix on_host = {};     // Of a plain array.
  };

  PackedArrays(Backend& backend, std::span<const ArraySpec> specs, const ArraySource& source);

  const Array& operator[](const std::string& name) const { return arrays_.at(name); }

 private:
  Array Map(const ArraySpec& spec, const SafetensorsFile& file);
  Array Pack(Backend& backend, const ArraySpec& spec, Matrix values);

  std::shared_ptr<const char> mapping_;
  std::deque<DeviceBuffer> buffers_;
  std::map<std::string, Array> arrays_;
};

}  // namespace hearken
