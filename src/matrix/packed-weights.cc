#include "matrix/packed-weights.h"

#include <deque>
#include <vector>

#include "matrix/quantized-matrix.h"

namespace hearken {
namespace {

// Lays arrays end to end on a device, as floats.
class ParameterRow {
 public:
  ParameterRow(Backend& backend, size_t size) : backend_(backend), buffer_(backend) {
    buffer_.Resize(1, size);
  }

  void Append(const WeightMatrix& matrix) {
    matrix.is_quantized() ? AppendFloats(matrix.ToFloats())
                          : AppendFloats(matrix.values.As<float>());
  }
  void Append(std::span<const float> values) {
    AppendFloats({values.data(), 1, static_cast<int>(values.size())});
  }

  ConstDeviceView view() const { return buffer_.view().Cols(0, filled_); }

 private:
  void AppendFloats(ConstMatrixView values) {
    const DeviceView part = buffer_.view().Cols(filled_, static_cast<int>(values.size()));
    backend_.Upload(values, {part.data(), values.rows(), values.cols()});
    filled_ += part.cols();
  }

  Backend& backend_;
  DeviceBuffer buffer_;
  int filled_ = 0;
};

// Keeps the 8-bit copies of the matrices that were floats.
class Quantizer {
 public:
  WeightMatrix operator()(const WeightMatrix& matrix) {
    if (matrix.is_quantized()) return matrix;
    return copies_.emplace_back(int8::Quantize(matrix.values.As<float>())).View();
  }

 private:
  std::deque<int8::QuantizedMatrix> copies_;
};

}  // namespace

PackedLinear::PackedLinear(Backend& backend, const LinearWeights& weights, Precision precision)
    : shape_{weights.matrix.values.cols, weights.matrix.values.rows, precision}, values_(backend) {
  const DeviceView packed = values_.Resize(1, backend.PackedLinearSize(shape_));
  if (precision == Precision::kInt8) {
    Quantizer quantize;
    backend.PackQuantized(shape_, {quantize(weights.matrix), weights.bias}, packed);
    return;
  }
  ParameterRow parameters(backend, shape_.parameter_count());
  parameters.Append(weights.matrix);
  parameters.Append(weights.bias);
  backend.PackLinear(shape_, parameters.view(), packed);
  backend.Synchronize();
}

void PackedLinear::Run(Backend& backend, ConstDeviceView input, DeviceView output) const {
  backend.Linear({shape_, values_.view(), input, output});
}

PackedLstm::PackedLstm(Backend& backend, std::span<const LstmWeights> directions)
    : shape_{directions[0].input.values.cols, directions[0].recurrent.values.cols,
             static_cast<int>(directions.size())},
      values_(backend) {
  const DeviceView packed = values_.Resize(1, backend.PackedLstmSize(shape_, Pass::kInference));
  if (backend.precision() == Precision::kInt8) {
    Quantizer quantize;
    std::vector<LstmWeights> quantized(directions.begin(), directions.end());
    for (LstmWeights& weights : quantized) {
      weights.input = quantize(weights.input);
      weights.recurrent = quantize(weights.recurrent);
    }
    backend.PackQuantized(shape_, quantized, packed);
    return;
  }
  ParameterRow parameters(backend, shape_.parameter_count());
  for (const LstmWeights& weights : directions) {
    parameters.Append(weights.input);
    parameters.Append(weights.recurrent);
    parameters.Append(weights.bias);
    for (const std::span<const float> peephole : weights.peepholes) parameters.Append(peephole);
  }
  backend.PackLstm(shape_, Pass::kInference, parameters.view(), packed);
  backend.Synchronize();
}

void PackedLstm::Run(Backend& backend, const BatchLayout& batch, ConstDeviceView input,
                     DeviceBuffer& reserve, DeviceView output, DeviceView state) const {
  reserve.Resize(batch.rows(), backend.LstmReserveWidth(shape_, Pass::kInference));
  LstmArgs args{shape_, Pass::kInference, batch, values_.view(), input, reserve.view()};
  args.state = state;
  backend.Lstm(args, output);
}

}  // namespace hearken
