#include "model/pretrained/wav2vec2.h"

#include <algorithm>
#include <cmath>

namespace hearken {
namespace {

constexpr int kConvolvedAtOnce = 48;

// A norm of each channel over all time would need all of the first convolution's output at once.
// But its means and variances follow from those of the windows of samples, and fold into the
// weights.
Matrix FoldGroupNorm(Matrix affine, const Matrix& norm, ConstMatrixView samples, int stride,
                     float epsilon) {
  const int kernel = affine.cols() - 1;
  const int windows = (samples.rows() - kernel) / stride + 1;
  std::vector<double> means(kernel);
  DoubleMatrix products(kernel, kernel);
  for (int window = 0; window < windows; ++window) {
    const float* const x = &samples(window * stride, 0);
    for (int i = 0; i < kernel; ++i) {
      means[i] += x[i];
      for (int j = 0; j <= i; ++j) products(i, j) += static_cast<double>(x[i]) * x[j];
    }
  }
  for (double& mean : means) mean /= windows;
  for (int channel = 0; channel < affine.rows(); ++channel) {
    const std::span<float> weights = affine.Row(channel);
    double mean = 0;
    double variance = 0;
    for (int i = 0; i < kernel; ++i) {
      mean += weights[i] * means[i];
      for (int j = 0; j <= i; ++j)
        variance += (i == j ? 1 : 2) * (products(i, j) / windows - means[i] * means[j]) *
                    weights[i] * weights[j];
    }
    const double gain = norm(0, channel) / std::sqrt(std::max(variance, 0.0) + epsilon);
    for (float& weight : weights) weight = static_cast<float>(weight * gain);
    weights[kernel] = static_cast<float>(norm(1, channel) - gain * mean);
  }
  return affine;
}

// A row for each place of a kernel over frames that have no gaps between them.
ConstDeviceView Windows(ConstDeviceView frames, int kernel, int stride) {
  return {frames.data(), (frames.rows() - kernel) / stride + 1, kernel * frames.cols(),
          ptrdiff_t{stride} * frames.cols()};
}

}  // namespace

int Wav2Vec2::SamplesFor(const EncoderConfig& config, int frames) {
  const std::vector<EncoderConfig::Convolution>& layers = config.wav2vec2.convolutions;
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer)
    frames = (frames - 1) * layer->stride + layer->kernel;
  return frames;
}

int Wav2Vec2::OutputFrames(int input_frames) const {
  const int spare = input_frames - SamplesFor(config(), 1);
  return spare < 0 ? 0 : spare / subsampling() + 1;
}

int Wav2Vec2::WideCols() const {
  return std::max({config().feed_forward, 3 * config().width, config().wav2vec2.adapter,
                   config().wav2vec2.convolutions.back().channels});
}

size_t Wav2Vec2::FrontFloats(int longest, const Backend& backend) const {
  const EncoderConfig::Wav2Vec2& own = config().wav2vec2;
  size_t frames = SamplesFor(config(), std::min(longest, FramesAtOnce(backend, kConvolvedAtOnce)));
  size_t largest =
      static_cast<size_t>(longest + own.position_kernel) * config().width / own.position_groups;
  for (const EncoderConfig::Convolution& layer : own.convolutions)
    largest = std::max(largest, (frames /= layer.stride) * layer.channels);
  return 3 * largest;
}

void Wav2Vec2::Convolve(ConstMatrixView samples, DeviceView output, const Pass& pass) const {
  const EncoderConfig::Wav2Vec2& own = config().wav2vec2;
  Matrix affine = arrays()["convolution.0"].on_host;
  if (!own.norms_each_convolution) {
    affine = FoldGroupNorm(std::move(affine), arrays()["convolution.0.norm"].on_host, samples,
                           own.convolutions[0].stride, kUsualEpsilon);
  }
  const LinearShape shape{affine.cols() - 1, affine.rows()};
  const DeviceView packed = pass.Resize(Pass::kExtra, 1, pass.ops().PackedDenseSize(shape));
  pass.ops().PackDense(shape, affine, packed);
  const Nonlinearity at_once =
      own.norms_each_convolution ? Nonlinearity::kNone : own.convolution_nonlinearity;

  const int step = FramesAtOnce(pass.backend(), kConvolvedAtOnce);
  for (int first = 0; first < output.rows(); first += step) {
    const int count = std::min(step, output.rows() - first);
    DeviceView values = pass.Resize(Pass::kOdd, SamplesFor(config(), count), 1);
    pass.backend().Upload({&samples(first * subsampling(), 0), 1, values.rows()},
                          {values.data(), 1, values.rows()});
    for (size_t i = 0; i < own.convolutions.size(); ++i) {
      const auto [channels, kernel, stride] = own.convolutions[i];
      const ConstDeviceView windows = Windows(values, kernel, stride);
      values = i + 1 == own.convolutions.size()
                   ? output.Rows(first, count)
                   : pass.Resize(i % 2 == 0 ? Pass::kEven : Pass::kOdd, windows.rows(), channels);
      const std::string name = fmt::format("convolution.{}", i);
      i == 0 ? pass.ops().Dense({shape, packed, windows, values, at_once})
             : pass.Dense(name, windows, values, at_once);
      if (!own.norms_each_convolution) continue;
      pass.ops().LayerNorm({arrays()[name + ".norm"].values,
                            kUsualEpsilon,
                            values,
                            {},
                            values,
                            own.convolution_nonlinearity});
    }
  }
}

// A grouped convolution of the stream, into kBranch.
DeviceView Wav2Vec2::EmbedPositions(const Pass& pass) const {
  const EncoderConfig::Wav2Vec2& own = config().wav2vec2;
  const int cols = config().width / own.position_groups;
  const DeviceView output = pass.Resize(Pass::kBranch, pass.rows(), config().width);
  DeviceView input = pass.stream();
  if (own.norms_position_input) {
    input = pass.Resize(Pass::kNormed, pass.rows(), config().width);
    pass.ops().Depthwise({{}, {}, 1, arrays()["position.norm"].values, pass.stream(), input});
  }
  for (int group = 0; group < own.position_groups; ++group) {
    for (size_t i = 0; i < pass.lengths().size(); ++i) {
      const int length = pass.lengths()[i];
      const DeviceView padded = pass.Resize(Pass::kEven, length + own.position_kernel - 1, cols);
      pass.backend().Fill(padded, 0);
      pass.ops().Add(pass.RowsOf(input, i).Cols(group * cols, cols),
                     padded.Rows(own.position_kernel / 2, length));
      pass.Dense(fmt::format("position.{}", group), Windows(padded, own.position_kernel, 1),
                 pass.RowsOf(output, i).Cols(group * cols, cols), own.convolution_nonlinearity);
    }
  }
  return output;
}

DeviceView Wav2Vec2::Attend(const std::string& prefix, ConstDeviceView input,
                            const Pass& pass) const {
  const DeviceView mixed = pass.Resize(Pass::kNormed, pass.rows(), config().width);
  pass.ops().Attention({config().heads, pass.lengths(),
                        pass.Dense(prefix + "attention.in", input, Pass::kWide), mixed});
  return pass.Dense(prefix + "attention.out", mixed, Pass::kBranch);
}

void Wav2Vec2::Encode(Sequences inputs, const Pass& pass) const {
  const EncoderConfig::Wav2Vec2& own = config().wav2vec2;
  const float epsilon = config().norm_epsilon;
  const DeviceView features =
      pass.Resize(Pass::kWide, pass.rows(), own.convolutions.back().channels);
  for (size_t i = 0; i < inputs.size(); ++i) Convolve(inputs[i], pass.RowsOf(features, i), pass);
  if (own.norms_projection)
    pass.ops().LayerNorm({arrays()["projection.norm"].values, epsilon, features, {}, features});
  pass.Dense("projection", features, pass.stream());

  // What has yet to be added to the stream.
  DeviceView branch = EmbedPositions(pass);
  std::string last_norm = "norm";  // Where norms come after, the one that is still due.
  for (int block = 0; block < blocks(); ++block) {
    const std::string prefix = fmt::format("{}.", block);
    const auto norm = [&](const char* name) {
      return own.norms_first ? pass.AddAndNorm(prefix + name, branch, Pass::kNormed, epsilon)
                             : pass.AddAndNorm(std::exchange(last_norm, prefix + name), branch,
                                               Pass::kStream, epsilon);
    };
    const DeviceView normed = norm("attention.norm");
    Tap(block, pass);
    branch = Attend(prefix, normed, pass);
    branch =
        pass.FeedForward(prefix + "feed_forward", norm("feed_forward.norm"), config().nonlinearity);
    if (own.adapter == 0) continue;
    branch = pass.FeedForward(
        prefix + "adapter",
        pass.AddAndNorm(prefix + "adapter.norm", branch, Pass::kNormed, kUsualEpsilon),
        Nonlinearity::kRelu);
  }
  if (own.norms_first && blocks() < config().layers) return pass.ops().Add(branch, pass.stream());
  pass.AddAndNorm(last_norm, branch, Pass::kStream, epsilon);
}

}  // namespace hearken
