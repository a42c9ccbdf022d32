#include "model/pretrained/encoder-arrays.h"

#include <algorithm>
#include <cstring>

#include "base/progress-bar.h"
#include "base/thread-pool.h"
#include "matrix/cpu/encoder/rotated-dense.h"
#include "model/weight-room.h"

namespace hearken {
namespace {

constexpr int kMostThreads = 8;  // Each holds several copies of a layer.

LinearShape ShapeOf(const ArraySpec& spec, Precision precision) {
  if (spec.kind == ArraySpec::Kind::kSensitive && precision == Precision::kInt8)
    precision = Precision::kInt16;
  if (spec.kind == ArraySpec::Kind::kSensitive && precision == Precision::kBf16)
    precision = Precision::kTf32;
  return {spec.cols - 1, spec.rows, precision};
}

bool IsQuantized(const SafetensorsFile& file, const std::string& name) {
  const auto found = file.entries().find(name);
  return found != file.entries().end() && found->second.type == "U8";
}

int64_t QuantizedBytes(const ArraySpec& spec) {
  return static_cast<int64_t>(sizeof(float) *
                              cpu::RotatedDenseSize(ShapeOf(spec, Precision::kInt8)));
}

// Its bytes, in a row of floats.
Matrix ReadQuantized(const ArraySpec& spec, const ArraySource& source) {
  Matrix packed(1, static_cast<int>(QuantizedBytes(spec) / sizeof(float)));
  if (source.stored && IsQuantized(*source.stored, spec.name)) {
    const TensorEntry& entry = source.stored->Get(spec.name, std::array{QuantizedBytes(spec)});
    std::memcpy(packed.data(), source.stored->Map().get() + entry.begin, QuantizedBytes(spec));
  } else {
    cpu::PackRotatedDense(source.Read(spec), packed.data());
  }
  return packed;
}

size_t PackedBytes(const ArraySpec& spec, const Backend& backend) {
  if (spec.kind == ArraySpec::Kind::kPlain) return sizeof(float) * spec.rows * spec.cols;
  return sizeof(float) * backend.encoder_ops().PackedDenseSize(ShapeOf(spec, backend.precision()));
}

}  // namespace

Matrix ArraySource::Read(const ArraySpec& spec) const {
  if (!checkpoint && spec.kind == ArraySpec::Kind::kBulk && IsQuantized(*stored, spec.name))
    return cpu::UnpackRotatedDense(ShapeOf(spec, Precision::kInt8),
                                   ReadQuantized(spec, *this).data());
  if (!checkpoint)
    return {spec.rows, spec.cols,
            stored->ReadFloats(spec.name, std::array<int64_t, 2>{spec.rows, spec.cols})};
  Matrix values = spec.convert(*checkpoint);
  HEARKEN_CHECK(values.rows() == spec.rows && values.cols() == spec.cols);
  if (!AllFinite(values.values()))
    throw Error("the weights of {} give a NaN or an infinity", spec.name);
  return values;
}

void WriteArrays(std::span<const ArraySpec> specs, const ArraySource& source, bool quantized,
                 int threads, Output& output) {
  const auto packs = [&](const ArraySpec& spec) {
    return quantized && spec.kind == ArraySpec::Kind::kBulk;
  };
  // The packed ones fill whole cache lines, so they stay aligned if they go first.
  std::vector<ArraySpec> ordered(specs.begin(), specs.end());
  std::stable_partition(ordered.begin(), ordered.end(), packs);
  std::map<std::string, TensorEntry> entries;
  int64_t size = 0;
  for (const ArraySpec& spec : ordered) {
    const int64_t bytes = packs(spec) ? QuantizedBytes(spec) : int64_t{4} * spec.rows * spec.cols;
    entries[spec.name] = packs(spec)
                             ? TensorEntry{"U8", {bytes}, size, size + bytes}
                             : TensorEntry{"F32", {spec.rows, spec.cols}, size, size + bytes};
    size += bytes;
  }
  output.Write(FormatSafetensorsHeader(entries));

  ThreadPool pool(std::min(threads > 0 ? threads : AvailableCores(), kMostThreads));
  ProgressBar progress;
  for (std::span<const ArraySpec> left = ordered; !left.empty();) {
    progress.Show(static_cast<double>(entries[left[0].name].begin) / static_cast<double>(size),
                  "converting the weights");
    std::vector<Matrix> done(std::min<size_t>(left.size(), size_t{4} * pool.size()));
    pool.ParallelFor(static_cast<int>(done.size()), [&](int i, int) {
      done[i] = packs(left[i]) ? ReadQuantized(left[i], source) : source.Read(left[i]);
    });
    for (const Matrix& values : done) output.Write(values.data(), sizeof(float) * values.size());
    left = left.subspan(done.size());
  }
}

PackedArrays::PackedArrays(Backend& backend, std::span<const ArraySpec> specs,
                           const ArraySource& source) {
  const auto is_mapped = [&](const ArraySpec& spec) {
    return spec.kind == ArraySpec::Kind::kBulk && backend.precision() == Precision::kInt8 &&
           source.stored && IsQuantized(*source.stored, spec.name);
  };
  size_t bytes = 0;
  for (const ArraySpec& spec : specs) bytes += is_mapped(spec) ? 0 : PackedBytes(spec, backend);
  RequireRoomForWeights(backend, bytes);
  // A GPU would otherwise wait longer for its weights than it works.
  ThreadPool pool(backend.is_gpu() ? std::min(AvailableCores(), kMostThreads) : 1);
  for (std::vector<Matrix> values; !specs.empty(); specs = specs.subspan(values.size())) {
    values.assign(std::min<size_t>(specs.size(), 4 * pool.size() - 3), {});
    pool.ParallelFor(static_cast<int>(values.size()), [&](int i, int) {
      if (!is_mapped(specs[i])) values[i] = source.Read(specs[i]);
    });
    for (size_t i = 0; i < values.size(); ++i) {
      arrays_[specs[i].name] = is_mapped(specs[i]) ? Map(specs[i], *source.stored)
                                                   : Pack(backend, specs[i], std::move(values[i]));
    }
  }
  backend.Synchronize();
}

PackedArrays::Array PackedArrays::Map(const ArraySpec& spec, const SafetensorsFile& file) {
  const TensorEntry& entry = file.Get(spec.name, std::array{QuantizedBytes(spec)});
  if (entry.begin % kTensorAlignment != 0)
    throw Error("{} was not written by Hearken", file.path());
  if (!mapping_) mapping_ = file.Map();
  return {{reinterpret_cast<const float*>(mapping_.get() + entry.begin), 1,
           static_cast<int>(QuantizedBytes(spec) / sizeof(float))},
          ShapeOf(spec, Precision::kInt8)};
}

PackedArrays::Array PackedArrays::Pack(Backend& backend, const ArraySpec& spec, Matrix values) {
  DeviceBuffer& buffer = buffers_.emplace_back(backend);
  if (spec.kind == ArraySpec::Kind::kPlain) return {buffer.Assign(values), {}, std::move(values)};
  const LinearShape shape = ShapeOf(spec, backend.precision());
  EncoderOps& ops = backend.encoder_ops();
  ops.PackDense(shape, values, buffer.Resize(1, ops.PackedDenseSize(shape)));
  return {buffer.view(), shape};
}

}  // namespace hearken
