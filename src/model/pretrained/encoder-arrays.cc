#include "model/pretrained/encoder-arrays.h"

#include <algorithm>
#include <cstring>

#include "base/progress-bar.h"
#include "base/thread-pool.h"
#include "matrix/cpu/encoder/rotated-dense.h"

namespace hearken {
namespace {

LinearShape ShapeOf(const ArraySpec& spec, Precision precision) {
  if (spec.kind == ArraySpec::Kind::kSensitive && precision == Precision::kInt8)
    precision = Precision::kInt16;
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

}  // namespace

Matrix ArraySource::Read(const ArraySpec& spec) const {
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

  constexpr int kMostThreads = 8;  // Each holds several copies of a layer.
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
  EncoderOps* const ops = backend.encoder_ops();
  HEARKEN_CHECK(ops != nullptr);
  for (const ArraySpec& spec : specs) {
    Array& array = arrays_[spec.name];
    if (spec.kind == ArraySpec::Kind::kPlain) {
      array.on_host = source.Read(spec);
      array.values = buffers_.emplace_back(backend).Assign(array.on_host);
      continue;
    }
    array.shape = ShapeOf(spec, backend.precision());
    const size_t size = ops->PackedDenseSize(array.shape);
    if (array.shape.precision == Precision::kInt8 && source.stored &&
        IsQuantized(*source.stored, spec.name)) {
      const TensorEntry& entry = source.stored->Get(spec.name, std::array{QuantizedBytes(spec)});
      if (entry.begin % kTensorAlignment != 0)
        throw Error("{} was not written by Hearken", source.stored->path());
      if (!mapping_) mapping_ = source.stored->Map();
      array.values = {reinterpret_cast<const float*>(mapping_.get() + entry.begin), 1,
                      static_cast<int>(size)};
      continue;
    }
    const Matrix affine = source.Read(spec);
    const DeviceView packed = buffers_.emplace_back(backend).Resize(1, size);
    ops->PackDense(array.shape, affine, packed);
    array.values = packed;
  }
}

}  // namespace hearken
