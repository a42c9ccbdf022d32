#include "model/pretrained/fast-conformer.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hearken {
namespace {

constexpr int kSubsampledAtOnce = 16;

// For each distance from longest - 1 down to 1 - longest, sines and cosines in turn.
Matrix MakeSinusoids(int longest, int width) {
  Matrix table(2 * longest - 1, width);
  for (int col = 0; col < width; col += 2) {
    const double angle = std::pow(10000.0, -static_cast<double>(col) / width);
    const double step_sine = std::sin(angle);
    const double step_cosine = std::cos(angle);
    double sine = 0;
    double cosine = 1;
    for (int distance = 0; distance < longest; ++distance) {
      for (const int sign : {1, -1}) {
        table(longest - 1 - sign * distance, col) = static_cast<float>(sign * sine);
        table(longest - 1 - sign * distance, col + 1) = static_cast<float>(cosine);
      }
      sine = sine * step_cosine +
             std::exchange(cosine, cosine * step_cosine - sine * step_sine) * step_sine;
    }
  }
  return table;
}

}  // namespace

int FastConformer::SubsampledCols() const {
  return input_dim() / subsampling() * config().conformer.subsampling_channels;
}

int FastConformer::WideCols() const {
  return std::max({config().feed_forward, 3 * config().width, SubsampledCols()});
}

size_t FastConformer::FrontFloats(int longest, const Backend& backend) const {
  const EncoderConfig::FastConformer& own = config().conformer;
  const int at_once = std::min(longest, FramesAtOnce(backend, kSubsampledAtOnce));
  const size_t frames = static_cast<size_t>(at_once + own.subsampling_kernel) * subsampling();
  return frames * input_dim() * (1 + own.subsampling_channels / 2) +
         size_t{4} * longest * config().width;
}

// Makes the output frames from `first` on. Each level halves the frames and the bands.
void FastConformer::Subsample(ConstMatrixView input, int first, DeviceView output,
                              const Pass& pass) const {
  const int kernel = config().conformer.subsampling_kernel;
  const int channels = config().conformer.subsampling_channels;
  const int padding = kernel / 2;
  const int levels = std::countr_zero<unsigned>(subsampling());
  std::vector<int> begin(levels + 1, first);
  std::vector<int> end(levels + 1, first + output.rows());
  for (int level = levels - 1; level >= 0; --level) {
    begin[level] = std::max(2 * begin[level + 1] - padding, 0);
    end[level] = std::min(2 * end[level + 1] - 1 + padding, ((input.rows() - 1) >> level) + 1);
  }
  DeviceView values = pass.Resize(Pass::kExtra, end[0] - begin[0], input.cols());
  pass.backend().Upload(input.Rows(begin[0], values.rows()), values);
  for (int level = 0; level < levels; ++level) {
    const int bands = input.cols() >> level;
    const int frames = end[level + 1] - begin[level + 1];
    const size_t cols = static_cast<size_t>(bands / 2) * channels;
    const auto result = [&] {
      return level + 1 == levels ? output : pass.Resize(Pass::kEven, frames, cols);
    };
    const DeviceView filtered = level == 0 ? result() : pass.Resize(Pass::kOdd, frames, cols);
    pass.ops().Depthwise(
        {.time = {kernel, 2, begin[level] + padding - 2 * begin[level + 1]},
         .frequency = {kernel, 2, padding},
         .input_bands = bands,
         .parameters = arrays()[fmt::format("subsampling.{}.depthwise", level)].values,
         .input = values,
         .output = filtered,
         .nonlinearity = level == 0 ? Nonlinearity::kRelu : Nonlinearity::kNone});
    values = result();
    if (level == 0) continue;
    const int points = frames * bands / 2;
    pass.Dense(fmt::format("subsampling.{}.pointwise", level), {filtered.data(), points, channels},
               {values.data(), points, channels}, Nonlinearity::kRelu);
  }
}

void FastConformer::RunBlock(const std::string& prefix, ConstDeviceView sinusoids,
                             const Pass& pass) const {
  const Nonlinearity nonlinearity = config().nonlinearity;
  const auto norm = [&](const char* name, ConstDeviceView branch,
                        Pass::Buffer output = Pass::kNormed) {
    return pass.AddAndNorm(prefix + name, branch, output, config().norm_epsilon);
  };
  DeviceView branch = pass.FeedForward(prefix + "first", norm("first.norm", {}), nonlinearity);

  const DeviceView normed = norm("attention.norm", branch);
  pass.ops().Attention({config().heads, pass.lengths(),
                        pass.Dense(prefix + "attention.in", normed, Pass::kWide), normed,
                        pass.Dense(prefix + "attention.positions", sinusoids, Pass::kOdd),
                        arrays()[prefix + "attention.position_bias"].values});
  branch = pass.Dense(prefix + "attention.out", normed, Pass::kBranch);

  pass.ops().Glu(
      pass.Dense(prefix + "convolution.in", norm("convolution.norm", branch), Pass::kWide), branch);
  const int kernel = config().conformer.kernel;
  for (size_t i = 0; i < pass.lengths().size(); ++i) {
    pass.ops().Depthwise({.time = {kernel, 1, kernel / 2},
                          .frequency = {},
                          .input_bands = 1,
                          .parameters = arrays()[prefix + "convolution.depthwise"].values,
                          .input = pass.RowsOf(branch, i),
                          .output = pass.RowsOf(normed, i),
                          .nonlinearity = nonlinearity});
  }
  branch = pass.Dense(prefix + "convolution.out", normed, Pass::kBranch);

  branch = pass.FeedForward(prefix + "second", norm("second.norm", branch), nonlinearity);
  norm("norm", branch, Pass::kStream);
}

void FastConformer::Encode(Sequences inputs, const Pass& pass) const {
  const DeviceView subsampled = pass.Resize(Pass::kWide, pass.rows(), SubsampledCols());
  const int at_once = FramesAtOnce(pass.backend(), kSubsampledAtOnce);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const DeviceView own = pass.RowsOf(subsampled, i);
    for (int first = 0; first < own.rows(); first += at_once)
      Subsample(inputs[i], first, own.Rows(first, std::min(at_once, own.rows() - first)), pass);
  }
  pass.Dense("subsampling.out", subsampled, pass.stream());
  const Matrix table = MakeSinusoids(std::ranges::max(pass.lengths()), config().width);
  const DeviceView sinusoids = pass.Resize(Pass::kEven, table.rows(), table.cols());
  pass.backend().Upload(table, sinusoids);
  for (int block = 0; block < blocks(); ++block) {
    Tap(block, pass);
    RunBlock(fmt::format("{}.", block), sinusoids, pass);
  }
}

}  // namespace hearken
