#include "audio/channel-mixer.h"

#include <cmath>

namespace hearken {
namespace {

// Pearson's, which an offset in either does not change; 0 if one is constant.
double Correlation(const std::vector<float>& first, const std::vector<float>& second) {
  double x = 0;
  double y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    x += first[i];
    y += second[i];
    xx += double{first[i]} * first[i];
    yy += double{second[i]} * second[i];
    xy += double{first[i]} * second[i];
  }
  const auto count = static_cast<double>(first.size());
  const double spread = (count * xx - x * x) * (count * yy - y * y);
  return spread > 0 ? (count * xy - x * y) / std::sqrt(spread) : 0;
}

}  // namespace

std::vector<float> ChannelMixer::Mix(Audio block) {
  // Between minus this and this, as for two speakers or for noise, the sign stays as it was.
  constexpr double kClearCorrelation = 0.3;
  if (block.channels == 1) return std::move(block.samples);
  inverted_.resize(block.channels);
  std::vector<float> sum = block.Excerpt(0, 0, block.length()).samples;
  for (int channel = 1; channel < block.channels; ++channel) {
    const std::vector<float> own = block.Excerpt(channel, 0, block.length()).samples;
    const double correlation = Correlation(sum, own);
    if (std::abs(correlation) > kClearCorrelation) inverted_[channel] = correlation < 0;
    const float sign = inverted_[channel] ? -1 : 1;
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += sign * own[i];
  }
  for (float& sample : sum) sample /= static_cast<float>(block.channels);
  return sum;
}

}  // namespace hearken
