#include "augment/reverberate-file.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "audio/audio-copy.h"
#include "audio/audio-table.h"
#include "augment/convolution.h"
#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/limits.h"

namespace hearken {
namespace {

constexpr float kFullScale = 32768;

struct Noise {
  std::string name;
  float snr;    // Decibels.
  float start;  // Seconds.
  Audio audio = {};
};

std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items = Split(text, ',');
  std::erase_if(items, [](std::string_view item) { return Trim(item).empty(); });
  return items;
}

float ParseItem(std::string_view option, std::string_view item, float least, float most) {
  const float value = ParseNumber<float>(Trim(item)).value_or(NAN);
  if (value >= least && value <= most) return value;
  throw UsageError("--{} takes numbers from {} to {}, not '{}'", option, least, most,
                   Printable(item));
}

std::vector<Noise> ListNoises(const ReverberateOptions& options) {
  const std::vector<std::string_view> names = SplitList(options.additive_signals);
  const std::vector<std::string_view> snrs = SplitList(options.snrs);
  const std::vector<std::string_view> starts = SplitList(options.start_times);
  if (snrs.size() != names.size() || starts.size() != names.size()) {
    throw UsageError(
        "--additive-signals, --snrs and --start-times list {}, {} and {} items; give each noise "
        "one ratio and one time",
        names.size(), snrs.size(), starts.size());
  }
  std::vector<Noise> noises;
  for (size_t i = 0; i < names.size(); ++i) {
    noises.push_back({std::string(Trim(names[i])), ParseItem("snrs", snrs[i], -200, 200),
                      ParseItem("start-times", starts[i], 0, 1e6)});
  }
  return noises;
}

void Check(const ReverberateOptions& options) {
  for (const float value : {options.duration, options.volume}) {
    if (value >= 0 && std::isfinite(value)) continue;
    throw UsageError("--duration and --volume must be 0 or more, not {}", value);
  }
  if (options.multi_channel_output && (options.rir_channel != 0 || options.noise_channel != 0)) {
    throw UsageError(
        "--multi-channel-output uses every channel; leave out --rir-channel and --noise-channel");
  }
  if (options.impulse_response.empty() &&
      (options.multi_channel_output || options.rir_channel != 0)) {
    throw UsageError("--multi-channel-output and --rir-channel need --impulse-response");
  }
  if (options.additive_signals.empty() && options.noise_channel != 0) {
    throw UsageError("--noise-channel needs --additive-signals");
  }
}

Audio ReadAtRate(const std::string& name, int rate) {
  Audio audio = ReadAudioFile(name);
  if (audio.sample_rate == rate) return audio;
  throw Error("{0} is at {1} Hz but the input is at {2} Hz; give 'sox FILE -r {2} -t wav - |'",
              name, audio.sample_rate, rate);
}

Samples ChannelOf(const std::string& name, const Audio& audio, int channel) {
  return WithContext(name, [&] { return audio.Excerpt(channel, 0, audio.length()).samples; });
}

// The direct sound and the reflections that follow within 50 ms, which a listener hears as signal.
std::span<const float> EarlyPart(const Samples& response, int64_t peak, float rate) {
  const auto begin = static_cast<int64_t>(std::max(peak - 0.001F * rate, 0.0F));
  const auto end = std::clamp<int64_t>(peak + 0.05F * rate, peak + 1, std::ssize(response));
  return {response.begin() + std::min(begin, peak), response.begin() + end};
}

void AddNoise(const Noise& noise, int channel, double signal_power, Samples& samples) {
  const Samples added = ChannelOf(noise.name, noise.audio, channel);
  const double power = MeanPower(added);
  const auto start = static_cast<size_t>(noise.start * static_cast<float>(noise.audio.sample_rate));
  if (power == 0 || start >= samples.size()) {
    return LogWarning("leaving out the noise {}: {}", noise.name,
                      power == 0 ? "it is silent" : "it starts after the end");
  }
  MixInto(added, std::sqrt(signal_power / power) * Gain(-noise.snr),
          std::span(samples).subspan(start));
}

// One channel of the output, before --duration. `response` may be empty.
Samples Corrupt(const ReverberateOptions& options, const Samples& clean, int rate,
                const Samples& response, const std::vector<Noise>& noises, int noise_channel) {
  const double clean_power = MeanPower(clean);
  double signal_power = clean_power;
  const int64_t peak = std::ranges::max_element(response) - response.begin();
  if (!response.empty() && !noises.empty()) {
    signal_power = MeanPower(Convolve(clean, EarlyPart(response, peak, rate)));
  }
  Samples samples = response.empty() ? clean : Convolve(clean, response);
  for (const Noise& noise : noises) AddNoise(noise, noise_channel, signal_power, samples);

  if (options.volume > 0) {
    Scale(options.volume, samples);
  } else if (const double power = MeanPower(samples); options.normalize_output && power > 0) {
    Scale(std::sqrt(clean_power / power), samples);
  }
  if (options.shift_output) samples.erase(samples.begin(), samples.begin() + peak);
  if (options.shift_output || options.duration > 0) samples.resize(clean.size());
  return samples;
}

int64_t OutputLength(float duration, const Audio& output, int64_t natural) {
  if (duration == 0) return natural;
  const float length = duration * static_cast<float>(output.sample_rate);
  if (length < 1 || static_cast<double>(length) * output.channels > kMostValues) {
    throw UsageError("--duration={} must give from 1 to {} samples", duration, kMostValues);
  }
  return static_cast<int64_t>(length);
}

}  // namespace

void ReverberateOptions::Register(Options& options) {
  options.Add("impulse-response", &impulse_response,
              "The room's impulse response: a file, or a command that ends in |.");
  options.Add("additive-signals", &additive_signals,
              "Noises to add, once each: files or commands, with commas between.");
  options.Add("snrs", &snrs,
              "Signal-to-noise ratio of each noise in dB, as in 20,15. The signal is the speech "
              "with its first 50 ms of reflections.");
  options.Add("start-times", &start_times, "Start time of each noise in seconds, as in 0,2.5.");
  options.Add("shift-output", &shift_output,
              "Remove the delay up to the response's peak, and keep the input's length. With "
              "false, the delay and the reverberation's tail stay.");
  options.Add("normalize-output", &normalize_output, "Scale the result to the input's power.");
  options.Add("volume", &volume,
              "Scale the result by this factor instead of normalising it; 0 for no factor.");
  options.Add("duration", &duration,
              "Cut or repeat the result to this many seconds; 0 keeps its length.");
  options.Add("input-wave-channel", &input_wave_channel, "The input's channel to use, from 0.");
  options.Add("rir-channel", &rir_channel, "The impulse response's channel to use, from 0.");
  options.Add("noise-channel", &noise_channel, "The noises' channel to use, from 0.");
  options.Add("multi-channel-output", &multi_channel_output,
              "Write a channel for each of the impulse response's. Each noise needs as many.");
}

void ReverberateFile(const ReverberateOptions& options, const std::string& in,
                     const std::string& out) {
  Check(options);
  std::vector<Noise> noises = ListNoises(options);
  const Audio input = ReadAudioFile(in);
  const Samples clean = ChannelOf(in, input, options.input_wave_channel);
  Audio output{.sample_rate = input.sample_rate, .samples = {}};
  std::optional<Audio> room;
  if (!options.impulse_response.empty()) {
    room = ReadAtRate(options.impulse_response, input.sample_rate);
    Scale(1 / kFullScale, room->samples);
    if (options.multi_channel_output) output.channels = room->channels;
  }
  for (Noise& noise : noises) {
    noise.audio = ReadAtRate(noise.name, input.sample_rate);
    if (options.multi_channel_output && noise.audio.channels != output.channels) {
      throw Error("--multi-channel-output needs the impulse response's {} channels in {}, not {}",
                  output.channels, noise.name, noise.audio.channels);
    }
  }

  // With --multi-channel-output the options' channels are 0, and without it `channel` is.
  for (int channel = 0; channel < output.channels; ++channel) {
    Samples response;
    if (room) response = ChannelOf(options.impulse_response, *room, options.rir_channel + channel);
    const Samples samples = Corrupt(options, clean, input.sample_rate, response, noises,
                                    options.noise_channel + channel);
    const int64_t length = OutputLength(options.duration, output, std::ssize(samples));
    output.samples.resize(length * output.channels);
    for (int64_t i = 0; i < length; ++i) {
      output.samples[i * output.channels + channel] = samples[i % samples.size()];
    }
  }
  const auto clipped = std::ranges::count_if(
      output.samples, [](float sample) { return std::abs(sample) > kFullScale; });
  if (clipped > 0)
    LogWarning("{} clipped; --volume sets a lower level",
               Counted(clipped, "sample is", "samples are"));
  WriteObject(out, true, output);
}

}  // namespace hearken
