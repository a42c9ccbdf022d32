#include "feat/pretrained-frontends.h"

#include <algorithm>
#include <cmath>

#include "feat/spectral/fbank.h"
#include "feat/spectral/mel-spectrum.h"

namespace hearken {
namespace {

constexpr float kLeastEnergy = 0x1p-24F;

// From the 16-bit scale to that of the extractors.
float ChooseGain(std::span<const float> samples) {
  constexpr float kFullScale = 32768;
  constexpr float kQuiet = 1024;
  float peak = 0;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  return peak < kQuiet && peak > 1e-20F ? 0.25F / peak : 1 / kFullScale;
}

// Each column gets a mean of 0 over the rows that count, and is divided by deviation(their sum of
// squares, their number).
template <typename Counts, typename Deviation>
void Standardize(Matrix& rows, const Counts& counts, const Deviation& deviation) {
  for (int col = 0; col < rows.cols(); ++col) {
    double sum = 0;
    int count = 0;
    for (int row = 0; row < rows.rows(); ++row) {
      if (!counts(row)) continue;
      sum += rows(row, col);
      ++count;
    }
    const double mean = sum / count;
    double squares = 0;
    for (int row = 0; row < rows.rows(); ++row)
      squares += counts(row) ? (rows(row, col) - mean) * (rows(row, col) - mean) : 0;
    const double gain = 1 / deviation(squares, count);
    for (int row = 0; row < rows.rows(); ++row)
      rows(row, col) = static_cast<float>((rows(row, col) - mean) * gain);
  }
}

FrameOptions PlainFrames(const LogMelOptions& options) {
  // Framing rounds down.
  const auto milliseconds = [&](int samples) {
    return (samples + 0.5F) * 1000 / options.sample_rate;
  };
  return {.sample_frequency = static_cast<float>(options.sample_rate),
          .frame_length = milliseconds(options.window),
          .frame_shift = milliseconds(options.hop),
          .dither = 0,
          .preemphasis = 0,
          .remove_dc_offset = false,
          .window_type = WindowType::kHanning};
}

// Triangles of equal area, on a scale that is linear up to 1 kHz and logarithmic above (Slaney,
// 1998).
std::vector<MelFilter> SlaneyFilters(const LogMelOptions& options, int fft_size) {
  constexpr double kKneeMel = 15;
  constexpr double kKneeHertz = 1000;
  const double log_step = std::log(6.4) / 27;
  const double top = kKneeMel + std::log(options.sample_rate / 2.0 / kKneeHertz) / log_step;
  const auto edge = [&](int index) {
    const double mel = top * index / (options.bands + 1);
    return kKneeHertz * (mel < kKneeMel ? mel / kKneeMel : std::exp((mel - kKneeMel) * log_step));
  };
  const double bin_width = static_cast<double>(options.sample_rate) / fft_size;
  std::vector<MelFilter> filters;
  for (int band = 0; band < options.bands; ++band) {
    const double low = edge(band);
    const double high = edge(band + 2);
    MelFilter filter{static_cast<int>(low / bin_width) + 1, {}, edge(band + 1)};
    for (int bin = filter.first_bin; bin < fft_size / 2 && bin * bin_width < high; ++bin) {
      const double height = std::min((bin * bin_width - low) / (filter.peak - low),
                                     (high - bin * bin_width) / (high - filter.peak));
      filter.weights.push_back(static_cast<float>(2 * height / (high - low)));
    }
    filters.push_back(std::move(filter));
  }
  return filters;
}

}  // namespace

LogMelFrontend::LogMelFrontend(const LogMelOptions& options)
    : options_(options),
      framing_(PlainFrames(options)),
      fft_(framing_.fft_size()),
      filters_(SlaneyFilters(options, framing_.fft_size())) {}

Matrix LogMelFrontend::Spectrogram(std::span<const float> samples) const {
  const auto frames = static_cast<int>(samples.size() / options_.hop);
  if (frames == 0) return {};
  const size_t margin = (options_.window + 1) / 2;
  std::vector<float> padded(static_cast<size_t>(frames - 1) * options_.hop + options_.window);
  const float gain = ChooseGain(samples);
  for (size_t i = 0; i < samples.size() && margin + i < padded.size(); ++i)
    padded[margin + i] = gain * (samples[i] - (i > 0 ? options_.preemphasis * samples[i - 1] : 0));
  Matrix mel(frames, options_.bands);
  ComputeMelSpectrum({.framing = framing_,
                      .fft = fft_,
                      .filters = filters_,
                      .samples = padded,
                      .dither_seed = 0,
                      .use_power = true,
                      .use_log = false,
                      .raw_energy = true,
                      .mel = mel,
                      .log_energy = {}});
  for (float& value : mel.values()) value = std::log(value + kLeastEnergy);
  return mel;
}

FrontendOutput LogMelFrontend::Compute(std::span<const float> samples, FrontendState&) const {
  if (std::ssize(samples) < frame_length()) return {};
  Matrix rows = Spectrogram(samples);
  std::vector<bool> has_sound(rows.rows());
  for (int row = 0; row < rows.rows(); ++row)
    has_sound[row] = std::ranges::max(rows.Row(row)) > std::log(1.01F * kLeastEnergy);
  const bool counts_all = std::ranges::count(has_sound, true) < 2;
  Standardize(
      rows, [&](int row) { return counts_all || has_sound[row]; },
      [](double squares, int count) { return std::sqrt(squares / (count - 1)) + 1e-5; });
  return {std::move(rows)};
}

FrontendOutput WaveformFrontend::Compute(std::span<const float> samples, FrontendState&) const {
  if (std::ssize(samples) < fewest_) return {};
  Matrix rows(static_cast<int>(samples.size()), 1, {samples.begin(), samples.end()});
  const float gain = ChooseGain(samples);
  for (float& value : rows.values()) value *= gain;
  if (normalizes_)
    Standardize(
        rows, [](int) { return true; },
        [](double squares, int count) { return std::sqrt(squares / count + 1e-7); });
  return {std::move(rows)};
}

Matrix WaveformFrontend::Spectrogram(std::span<const float> samples) const {
  FbankOptions options;
  options.frame.sample_frequency = static_cast<float>(rate_);
  options.frame.dither = 0;
  options.mel.num_bins = 40;
  return Fbank(options).Compute(samples, 0);
}

}  // namespace hearken
