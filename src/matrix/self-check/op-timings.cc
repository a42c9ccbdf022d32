#include "matrix/self-check/op-timings.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>

#include "base/enum-names.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "matrix/device-buffer.h"
#include "matrix/encoder-ops.h"

namespace hearken {
namespace {

class Timing {
 public:
  explicit Timing(Backend& device) : backend(device) {}

  // A card multiplies zeros faster than it does real data.
  DeviceView Noise(int rows, size_t cols) {
    Matrix values(rows, static_cast<int>(cols));
    for (float& value : values.values()) value = static_cast<float>(random_.Uniform(-0.05, 0.05));
    return buffers_.emplace_back(backend).Assign(values);
  }
  DeviceView Room(int rows, size_t cols) {
    return buffers_.emplace_back(backend).Resize(rows, cols);
  }

  // Sets `seconds` to the best of some runs.
  void Time(const std::function<void()>& action) {
    for (int run = 0; run < 3; ++run) {
      backend.Synchronize();
      const Stopwatch watch;
      action();
      backend.Synchronize();
      seconds = std::min(seconds, watch.Elapsed());
    }
  }

  Backend& backend;
  double seconds = INFINITY;

 private:
  Random random_{1};
  std::deque<DeviceBuffer> buffers_;
};

// Each times work whose sides are `size` 64ths of the full ones, and describes it.
constexpr int kFullSize = 64;

std::string TimeUpload(Timing& timing, int size) {
  const Matrix values(64 * size, 64 * size);
  const DeviceView target = timing.Room(values.rows(), values.cols());
  timing.Time([&] { timing.backend.Upload(values, target); });
  return fmt::format("an upload of {0}x{0}, at {1:.3g} GB/s", values.rows(),
                     4e-9 * static_cast<double>(values.size()) / timing.seconds);
}

std::string TimeDense(Timing& timing, int size) {
  const LinearShape shape{16 * size, 64 * size, timing.backend.precision()};
  EncoderOps& ops = timing.backend.encoder_ops();
  const int rows = 125 * size;
  const DenseArgs args{shape, timing.Noise(1, ops.PackedDenseSize(shape)),
                       timing.Noise(rows, shape.inputs), timing.Room(rows, shape.outputs),
                       Nonlinearity::kSilu};
  timing.Time([&] { ops.Dense(args); });
  return fmt::format("a dense layer of {}x{} on {} frames, at {:.3g} TFLOP/s", shape.inputs,
                     shape.outputs, rows,
                     2e-12 * rows * shape.inputs * shape.outputs / timing.seconds);
}

std::string TimeAttention(Timing& timing, int size) {
  const int length = 6 * size;
  const std::vector<int> lengths(16, length);
  const size_t width = size_t{16} * size;
  const AttentionArgs args{8,
                           lengths,
                           timing.Noise(16 * length, 3 * width),
                           timing.Room(16 * length, width),
                           timing.Noise(2 * length - 1, width),
                           timing.Noise(1, width)};
  timing.Time([&] { timing.backend.encoder_ops().Attention(args); });
  return fmt::format("attention of width {} on 16x{} frames", width, length);
}

template <int kUtterances>
std::string TimeLstm(Timing& timing, int size) {
  Backend& backend = timing.backend;
  const LstmShape shape{10 * size, 5 * size, 2};
  const BatchLayout batch(std::vector<int>(kUtterances, 6 * size));
  const Pass pass = Pass::kTraining;
  const DeviceView packed = timing.Room(1, backend.PackedLstmSize(shape, pass));
  backend.PackLstm(shape, pass, timing.Noise(1, shape.parameter_count()), packed);
  const LstmArgs args{shape,
                      pass,
                      batch,
                      packed,
                      timing.Noise(batch.rows(), shape.inputs),
                      timing.Room(batch.rows(), backend.LstmReserveWidth(shape, pass))};
  const DeviceView output = timing.Room(batch.rows(), shape.outputs());
  const LstmGradientArgs gradients{output, timing.Room(batch.rows(), shape.inputs),
                                   timing.Noise(1, shape.parameter_count())};
  timing.Time([&] {
    backend.Lstm(args, output);
    backend.LstmGradient(args, gradients);
  });
  return fmt::format("a BiLSTM layer of {} cells with its gradient, on {}x{} frames", shape.cells,
                     kUtterances, batch.steps());
}

std::string TimeCtc(Timing& timing, int size) {
  constexpr int kUtterances = 16;
  constexpr int kTokens = 60;
  const BatchLayout batch(std::vector<int>(kUtterances, 6 * size));
  Ragged<int32_t> labels;
  for (int i = 0; i < kUtterances; ++i) labels.Append(std::vector<int32_t>(size, 1 + i));
  const CtcArgs args{batch, labels, timing.Noise(batch.rows(), kTokens),
                     timing.Room(batch.rows(), kTokens)};
  timing.Time([&] { timing.backend.CtcLoss(args); });
  return fmt::format("CTC on {}x{} frames", kUtterances, batch.steps());
}

}  // namespace

void TimeOps(Backend& backend, void (*say)(std::string_view)) {
  constexpr double kLongestToDouble = 0.02;
  constexpr size_t kBytesToDouble = size_t{1} << 30;
  for (const auto time :
       {TimeUpload, TimeDense, TimeAttention, TimeLstm<16>, TimeLstm<64>, TimeCtc}) {
    if (backend.precision() != Precision::kFp32 && (time == TimeUpload || time == TimeCtc))
      continue;
    for (int size = 1;; size *= 2) {
      Timing timing(backend);
      const std::string work = time(timing, size);
      if (size < kFullSize && timing.seconds < kLongestToDouble &&
          backend.FreeMemory() > kBytesToDouble)
        continue;
      say(fmt::format("{:9.3f} ms in {} for {}\n", 1e3 * timing.seconds,
                      EnumName(backend.precision()), work));
      break;
    }
  }
}

}  // namespace hearken
