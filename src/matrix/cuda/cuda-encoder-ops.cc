#include "matrix/cuda/cuda-encoder-ops.h"

#include <algorithm>
#include <vector>

#include "matrix/cuda/encoder-kernels.h"

namespace hearken::cuda {
namespace {

constexpr size_t kMostScratchFloats = 16 << 20;

// cuBLAS's fastest kernels need rows that start at multiples of 16 bytes.
size_t Padded(size_t cols) { return size_t{4} * CountParts(cols, 4); }

int RowsThatFit(size_t floats_in_row, int rows) {
  return static_cast<int>(std::clamp<size_t>(kMostScratchFloats / floats_in_row, 1, rows));
}

// Takes a matrix from the front of `memory`.
DeviceView Carve(float*& memory, int rows, int cols) {
  const DeviceView view(memory, rows, cols, static_cast<ptrdiff_t>(Padded(cols)));
  memory += rows * view.stride();
  return view;
}

}  // namespace

// A score's error goes into an exponent, so attention keeps 10 bits where the layers have 7.
CudaEncoderOps::CudaEncoderOps(int device, Precision precision, Queue& queue, Blas& blas)
    : device_(device),
      attention_precision_(precision == Precision::kBf16 ? Precision::kTf32 : precision),
      queue_(queue),
      blas_(blas) {}

size_t CudaEncoderOps::most_scratch_bytes() const { return sizeof(float) * kMostScratchFloats; }

cudaStream_t CudaEncoderOps::Stream() const {
  SelectDevice(device_);
  return queue_.stream();
}

void CudaEncoderOps::DoPackDense(const LinearShape& shape, ConstMatrixView affine,
                                 DeviceView packed) {
  SelectDevice(device_);
  const DeviceView weights(packed.data(), shape.outputs, shape.inputs);
  queue_.Upload(affine.Cols(0, shape.inputs), weights);
  std::vector<float> bias(shape.outputs);
  for (int row = 0; row < shape.outputs; ++row) bias[row] = affine(row, shape.inputs);
  queue_.Upload(std::as_bytes(std::span(bias)), weights.data() + weights.size());
}

// cuBLAS refuses rows that overlap. Where a window spans at most two strides, each stride's columns
// make a product; otherwise the windows are copied apart.
void CudaEncoderOps::MultiplyWindows(const DenseArgs& args, ConstDeviceView weights) {
  const ConstDeviceView input = args.input;
  const auto multiply = [&](ConstDeviceView part, int first_col, DeviceView output) {
    blas_.Multiply({part}, Transposed(weights.Cols(first_col, part.cols())),
                   first_col == 0 ? Blas::Result::kOverwrite : Blas::Result::kAdd, output,
                   args.shape.precision);
  };
  if (input.stride() >= input.cols()) return multiply(input, 0, args.output);
  const auto stride = static_cast<int>(input.stride());
  if (input.cols() <= 2 * stride) {
    multiply(input.Cols(0, stride), 0, args.output);
    multiply(input.Cols(stride, input.cols() - stride), stride, args.output);
    return;
  }
  const int at_once = RowsThatFit(Padded(input.cols()), input.rows());
  for (int first = 0, rows = 0; first < input.rows(); first += rows) {
    rows = std::min(at_once, input.rows() - first);
    auto* memory =
        reinterpret_cast<float*>(scratch_.Get(sizeof(float) * rows * Padded(input.cols())));
    const DeviceView unfolded = Carve(memory, rows, input.cols());
    QueueUnfold(queue_.stream(), Readable(input.Rows(first, rows)), Writable(unfolded));
    multiply(unfolded, 0, args.output.Rows(first, rows));
  }
}

void CudaEncoderOps::DoDense(const DenseArgs& args) {
  cudaStream_t stream = Stream();
  const ConstDeviceView weights(args.packed.data(), args.shape.outputs, args.shape.inputs);
  MultiplyWindows(args, weights);
  QueueAddBias(stream, Readable(args.output), weights.data() + weights.size(), args.nonlinearity,
               Writable(args.output));
}

void CudaEncoderOps::DoLayerNorm(const LayerNormArgs& args) {
  QueueLayerNorm(Stream(), {Readable(args.parameters), args.epsilon, Writable(args.values),
                            Readable(args.addend), Writable(args.output), args.nonlinearity});
}

void CudaEncoderOps::DoDepthwise(const DepthwiseArgs& args) {
  QueueDepthwise(Stream(), {args.time, args.frequency, args.input_bands, Readable(args.parameters),
                            Readable(args.input), Writable(args.output), args.nonlinearity});
}

void CudaEncoderOps::DoAttention(const AttentionArgs& args) {
  SelectDevice(device_);
  for (int start = 0; const int length : args.lengths) {
    size_t floats_in_row = args.heads * Padded(length);
    if (!args.positions.empty())
      floats_in_row += args.heads * Padded(2 * length - 1) + Padded(args.output.cols());
    const int at_once = RowsThatFit(floats_in_row, length);
    scratch_.Get(sizeof(float) * at_once * floats_in_row);
    for (int first = 0, rows = 0; first < length; first += rows) {
      rows = std::min(at_once, length - first);
      Attend(args, args.input.Rows(start, length), first, args.output.Rows(start + first, rows));
    }
    start += length;
  }
}

void CudaEncoderOps::Attend(const AttentionArgs& args, ConstDeviceView sequence, int first,
                            DeviceView output) {
  const int rows = output.rows();
  const int length = sequence.rows();
  const int width = output.cols();
  const int depth = width / args.heads;
  auto* memory = reinterpret_cast<float*>(scratch_.Get(0));
  // For each head, `left` times `right` transposed. The heads' results lie one below the other.
  const auto compare = [&](ConstDeviceView left, ConstDeviceView right) {
    const DeviceView products = Carve(memory, args.heads * rows, right.rows());
    blas_.MultiplyEach({args.heads, depth, depth, rows * products.stride()}, {left.Cols(0, depth)},
                       Transposed(right.Cols(0, depth)), products.Rows(0, rows),
                       attention_precision_);
    return products;
  };
  const ConstDeviceView queries = sequence.Rows(first, rows).Cols(0, width);
  const DeviceView scores = compare(queries, sequence.Cols(width, width));
  DeviceView by_distance;
  if (!args.positions.empty()) {
    const DeviceView biased = Carve(memory, rows, width);
    QueueAddBias(queue_.stream(), Readable(queries), args.position_bias.data(), Nonlinearity::kNone,
                 Writable(biased));
    const int farthest = first + rows - 1;
    by_distance = compare(
        biased, args.positions.Rows(args.positions.rows() / 2 - farthest, length + rows - 1));
  }
  QueueAttentionWeights(queue_.stream(), rows, Readable(by_distance), Writable(scores));
  blas_.MultiplyEach({args.heads, rows * scores.stride(), depth, depth}, {scores.Rows(0, rows)},
                     {sequence.Cols(2 * width, depth)}, output.Cols(0, depth),
                     attention_precision_);
}

void CudaEncoderOps::DoGlu(ConstDeviceView input, DeviceView output) {
  QueueGlu(Stream(), Readable(input), Writable(output));
}

void CudaEncoderOps::DoAdd(ConstDeviceView source, DeviceView target) {
  QueueAdd(Stream(), Readable(source), Writable(target));
}

}  // namespace hearken::cuda
