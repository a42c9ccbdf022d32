#include "feat/spectral/mel-banks.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"

namespace hearken {
namespace {

double ToMel(double hertz) { return 1127 * std::log1p(hertz / 700); }
double ToHertz(double mel) { return 700 * std::expm1(mel / 1127); }

// Three straight pieces: frequencies between the knees are divided by `warp`, and the outer
// pieces join that line to the ends of the band, which stay where they are.
class FrequencyWarp {
 public:
  FrequencyWarp(const MelOptions& options, double low, double high, double nyquist, double warp)
      : low_(low), high_(high), warp_(warp) {
    const double vtln_high = options.vtln_high + (options.vtln_high < 0 ? nyquist : 0);
    low_knee_ = options.vtln_low * std::max(1.0, warp);
    high_knee_ = vtln_high * std::min(1.0, warp);
    if (warp == 1) return;
    if (!(low < options.vtln_low && options.vtln_low < vtln_high && vtln_high < high)) {
      throw UsageError(
          "--vtln-low ({} Hz) and --vtln-high ({} Hz) must lie in that order between "
          "--low-freq ({} Hz) and --high-freq ({} Hz)",
          options.vtln_low, vtln_high, low, high);
    }
    if (!(low_knee_ < high_knee_)) {
      throw UsageError("the VTLN warp factor {:g} is out of range; 0.8 to 1.25 is usual", warp);
    }
  }

  double operator()(double hertz) const {
    if (warp_ == 1 || hertz <= low_ || hertz >= high_) return hertz;
    if (hertz < low_knee_) return Join(low_, low_knee_, hertz);
    if (hertz > high_knee_) return Join(high_, high_knee_, hertz);
    return hertz / warp_;
  }

 private:
  double Join(double end, double knee, double hertz) const {
    return std::lerp(end, knee / warp_, (hertz - end) / (knee - end));
  }

  double low_;
  double high_;
  double warp_;
  double low_knee_;
  double high_knee_;
};

// `bin_mels` rises; the triangle is 0 at `left` and `right` and 1 at `peak`.
MelFilter MakeTriangle(const std::vector<double>& bin_mels, double left, double peak,
                       double right) {
  auto mel = std::upper_bound(bin_mels.begin(), bin_mels.end(), left);
  MelFilter filter;
  filter.peak = ToHertz(peak);
  filter.first_bin = mel - bin_mels.begin();
  for (; mel != bin_mels.end() && *mel < right; ++mel) {
    filter.weights.push_back(
        std::min((*mel - left) / (peak - left), (right - *mel) / (right - peak)));
  }
  return filter;
}

}  // namespace

void MelOptions::Register(Options& options) {
  options.Add("num-mel-bins", &num_bins, "Number of triangular mel filters.");
  options.Add("low-freq", &low_freq, "Where the lowest filter starts, in Hz.");
  options.Add(
      "high-freq", &high_freq,
      "Where the highest filter ends, in Hz; 0 or less is an offset from half the sample rate.");
  options.Add("vtln-low", &vtln_low, "Lower inflection point of the VTLN warping function, in Hz.");
  options.Add("vtln-high", &vtln_high,
              "Upper inflection point of the VTLN warping function, in Hz; if negative, an offset "
              "from half the sample rate.");
  options.Add("debug-mel", &debug, "Print the weights of each filter.");
}

std::vector<MelFilter> MakeMelFilters(const MelOptions& options, const Framing& framing,
                                      float warp) {
  const double rate = framing.options().sample_frequency;
  const double nyquist = rate / 2;
  const double low = options.low_freq;
  const double high = options.high_freq + (options.high_freq > 0 ? 0 : nyquist);
  if (!(low >= 0 && low < high && high <= nyquist)) {
    throw UsageError(
        "--low-freq ({} Hz) and --high-freq ({} Hz) must lie in that order between 0 and half "
        "the sample rate ({} Hz)",
        low, high, nyquist);
  }
  if (options.num_bins < 3) {
    throw UsageError("--num-mel-bins={} must be at least 3", options.num_bins);
  }

  const FrequencyWarp warp_frequency(options, low, high, nyquist, warp);
  const auto corner = [&](int index) {
    const double mel = std::lerp(ToMel(low), ToMel(high), index / (options.num_bins + 1.0));
    return ToMel(warp_frequency(ToHertz(mel)));
  };
  std::vector<double> bin_mels(framing.fft_size() / 2);
  for (size_t bin = 0; bin < bin_mels.size(); ++bin) {
    bin_mels[bin] = ToMel(bin * rate / framing.fft_size());
  }

  std::vector<MelFilter> filters;
  for (int index = 0; index < options.num_bins; ++index) {
    const MelFilter& filter = filters.emplace_back(
        MakeTriangle(bin_mels, corner(index), corner(index + 1), corner(index + 2)));
    if (filter.weights.empty()) {
      throw UsageError(
          "--num-mel-bins={} is too many for a {}-point spectrum: filter {} covers no frequency; "
          "use fewer bins or a longer --frame-length",
          options.num_bins, framing.fft_size(), index);
    }
    if (options.debug) {
      std::string weights;
      for (const float weight : filter.weights) weights += fmt::format(" {:.4f}", weight);
      LogInfo("mel filter {} starts at Fourier bin {}:{}", index, filter.first_bin, weights);
    }
  }
  return filters;
}

}  // namespace hearken
