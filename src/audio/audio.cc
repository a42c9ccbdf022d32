#include "audio/audio.h"

#include <limits>

#include "base/counted.h"
#include "base/error.h"

namespace hearken {

Audio Audio::Excerpt(int channel, int64_t begin, int64_t end) const {
  HEARKEN_CHECK(begin >= 0 && begin <= end && end <= length());
  RequireChannel(channel, channels);
  Audio excerpt{.sample_rate = sample_rate, .samples = std::vector<float>(end - begin)};
  for (int64_t i = begin; i < end; ++i) {
    excerpt.samples[i - begin] = samples[i * channels + channel];
  }
  return excerpt;
}

void RequireChannel(int channel, int channels) {
  if (channel >= 0 && channel < channels) return;
  throw Error("there is no channel {}: the audio has {}, numbered from 0", channel,
              Counted(channels, "channel"));
}

void RequireAudioFormat(int64_t sample_rate, int64_t channels) {
  constexpr int kMostChannels = 1024;
  if (channels < 1 || channels > kMostChannels || sample_rate < 1 ||
      sample_rate > std::numeric_limits<int>::max()) {
    throw Error("the header claims {} channels at {} Hz; it is damaged", channels, sample_rate);
  }
}

}  // namespace hearken
