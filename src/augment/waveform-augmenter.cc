#include "augment/waveform-augmenter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "augment/channel.h"
#include "augment/sounds.h"
#include "base/error.h"

namespace hearken {
namespace {

// A batch's time goes by its longest example.
constexpr double kLongestJoined = 6;  // Seconds.

// That of a telephone or of a recording at a common rate.
void DrawBand(int rate, Random& random, Samples& samples) {
  constexpr std::array<double, 6> kUpperEdges{3600, 4000, 4000, 4000, 5000, 6000};
  const double low = Chance(0.5, random) ? random.Uniform(200, 400) : LogUniform(50, 200, random);
  const int sections = 1 + random.Below(4);
  LimitBand(low, sections, kUpperEdges[random.Below(kUpperEdges.size())], rate, samples);
}

// `noise` has a mean power of 1.
void AddNoise(const Samples& noise, double speech_power, double snr, std::span<float> target) {
  MixInto(noise, static_cast<float>(std::sqrt(speech_power)) * Gain(-snr), target);
}

}  // namespace

void WaveformOptions::Register(Options& options) {
  options.Add(
      "join-share", &join_share,
      "Fraction of the short utterances to which other utterances are appended, at random levels.");
  options.Add("pad-share", &pad_share,
              "Fraction of the examples that get silence or faint sounds at their ends.");
  options.Add("noise-share", &noise_share,
              "Fraction of the examples that get additive noise, babble or music.");
  options.Add("min-snr", &min_snr, "Lowest signal-to-noise ratio of the additive noise, in dB.");
  options.Add("reverb-share", &reverb_share, "Fraction of the examples that get reverberation.");
  options.Add("band-limit-share", &band_limit_share,
              "Fraction of the examples that are band-limited, as by a telephone, or are clipped "
              "or coarsely quantised.");
  options.Add("non-speech-share", &non_speech_share,
              "Extra examples with no speech and no labels, as a fraction of the utterances.");
}

void WaveformOptions::Check() const {
  for (const auto& [name, share] : {std::pair("join", join_share),
                                    {"pad", pad_share},
                                    {"noise", noise_share},
                                    {"reverb", reverb_share},
                                    {"band-limit", band_limit_share},
                                    {"non-speech", non_speech_share}}) {
    if (!(share >= 0 && share <= 1)) throw UsageError("--{}-share must be from 0 to 1", name);
  }
  if (!(std::abs(min_snr) <= 60)) throw UsageError("--min-snr must be from -60 to 60");
}

WaveformAugmenter::WaveformAugmenter(const WaveformOptions& options, std::span<const double> speeds,
                                     int rate, Recordings speech, Recordings noises)
    : options_(options), rate_(rate), speech_(std::move(speech)), noises_(std::move(noises)) {
  constexpr int kNominalRate = 1000;  // Only the ratio matters.
  for (const double speed : speeds) {
    const auto from = static_cast<int>(std::lround(kNominalRate * speed));
    speeds_.emplace_back();
    if (from != kNominalRate)
      speeds_.back().emplace(from, kNominalRate,
                             SincKernel{0.49 * std::min(from, kNominalRate), 6});
  }
}

// Padding is matched by cutting the utterance's own silence, so that the model needs none.
Samples WaveformAugmenter::ReadSpeech(int utterance, Random& random) const {
  Samples samples = speech_.read(utterance);
  if (Chance(1.6 * options_.pad_share, random)) {
    const Activity activity = MeasureActivity(samples, rate_);
    const auto margin = [&] { return SampleCount(random.Uniform(0.03, 0.25), rate_); };
    samples.resize(std::min(samples.size(), activity.end + margin()));
    const size_t begin = activity.begin - std::min(activity.begin, margin());
    samples.erase(samples.begin(), samples.begin() + static_cast<ptrdiff_t>(begin));
  }
  const std::optional<SincResampler>& speed =
      speeds_[random.Below(static_cast<int>(speeds_.size()))];
  return speed ? speed->Apply(samples) : samples;
}

WaveformAugmenter::Speech WaveformAugmenter::Join(int utterance, Random& random) const {
  Speech joined{ReadSpeech(utterance, random), {utterance}};
  // The shorter an utterance, the less it shows of how words follow each other.
  const double brevity =
      std::max(1.0, 1.2 * rate_ / static_cast<double>(joined.samples.size() + 1));
  if (!Chance(options_.join_share * std::min(brevity, 3.0), random)) return joined;
  const double power = MeasureActivity(joined.samples, rate_).power;
  do {
    const int next = random.Below(speech_.count);
    Samples samples = ReadSpeech(next, random);
    const size_t start = joined.samples.size() + SampleCount(LogUniform(0.02, 1, random), rate_);
    if (start + samples.size() > SampleCount(kLongestJoined, rate_)) break;
    const double decibels = random.Uniform(-1, 1) * (Chance(0.3, random) ? 24 : 6);
    if (const double own = MeasureActivity(samples, rate_).power; own > 0 && power > 0)
      Scale(static_cast<float>(std::sqrt(power / own)) * Gain(decibels), samples);
    joined.samples.resize(start);
    joined.samples.insert(joined.samples.end(), samples.begin(), samples.end());
    joined.utterances.push_back(next);
  } while (Chance(0.6, random));
  return joined;
}

// The VAD leaves 0.4 s of a quiet pause, so longer ones are drawn seldom.
void WaveformAugmenter::Pad(double power, Random& random, Samples& samples) const {
  const double snr = random.Uniform(15, 60);
  const bool is_digital = Chance(0.4, random);
  for (const bool at_start : {true, false}) {
    const double seconds = Chance(0.04, random) ? random.Uniform(0.5, 2.5) : random.Uniform(0, 0.5);
    Samples pad(SampleCount(seconds, rate_));
    if (!is_digital) AddNoise(ColouredNoise(pad.size(), rate_, random), power, snr, pad);
    if (Chance(0.1, random))
      AddNoise(ChangingSound(pad.size(), rate_, random), power, random.Uniform(0, 30), pad);
    samples.insert(at_start ? samples.begin() : samples.end(), pad.begin(), pad.end());
  }
}

Samples WaveformAugmenter::Babble(size_t length, Random& random) const {
  const int voices = 3 + random.Below(4);
  Samples babble(length);
  for (int i = 0; i < voices; ++i)
    AddLooped(speech_.read(random.Below(speech_.count)), random, babble);
  Scale(static_cast<float>(1 / std::sqrt(voices)), babble);
  return babble;
}

Samples WaveformAugmenter::UserNoise(size_t length, Random& random) const {
  Samples noise(length);
  AddLooped(noises_.read(random.Below(noises_.count)), random, noise);
  return noise;
}

void WaveformAugmenter::Distort(double power, Random& random, Samples& samples) const {
  if (Chance(options_.reverb_share, random))
    Reverberate({LogUniform(0.15, 0.9, random), random.Uniform(-3, 15)}, rate_, random, samples);
  if (Chance(options_.noise_share, random)) {
    const size_t length = samples.size();
    const double snr = options_.min_snr + random.Uniform(0, 25);
    const double kind = random.Uniform();
    if (noises_.count > 0 && Chance(0.5, random)) {
      AddNoise(UserNoise(length, random), power, snr, samples);
    } else if (kind < 0.75) {
      AddNoise(ColouredNoise(length, rate_, random), power, snr, samples);
    } else if (kind < 0.87) {
      AddNoise(Babble(length, random), power, snr + 7, samples);
    } else {
      AddNoise(ChangingSound(length, rate_, random), power, snr + 4, samples);
    }
  }
  if (!Chance(options_.band_limit_share, random)) return;
  Tilt(static_cast<float>(random.Uniform(-0.9, 0.9)), samples);
  if (Chance(0.75, random)) {
    DrawBand(rate_, random, samples);
  } else if (power > 0) {
    // The front end undoes a gain, but not the rounding or clipping that comes with it.
    const double level =
        Chance(0.6, random) ? LogUniform(1, 30, random) : LogUniform(5000, 20000, random);
    const auto gain = static_cast<float>(level / std::sqrt(power));
    for (float& sample : samples)
      sample = std::nearbyint(std::clamp(sample * gain, -32768.0F, 32767.0F));
  }
}

WaveformAugmenter::Speech WaveformAugmenter::Augment(int utterance, Random& random) const {
  Speech speech = Join(utterance, random);
  const double power = MeasureActivity(speech.samples, rate_).power;
  if (Chance(options_.pad_share, random)) Pad(power, random, speech.samples);
  Distort(power, random, speech.samples);
  return speech;
}

std::optional<Samples> WaveformAugmenter::DrawNonSpeech(Random& random) const {
  constexpr float kLevel = 1000;
  if (!Chance(options_.non_speech_share, random)) return std::nullopt;
  // A BiLSTM trained on single words finds some in gusts that outlast its examples. Long music
  // would teach it to drop short words from long recordings.
  const bool is_long = Chance(0.05, random);
  const size_t length =
      SampleCount(is_long ? LogUniform(4, 10, random) : LogUniform(0.4, 4, random), rate_);
  Samples samples = is_long ? SwellingNoise(length, rate_, random)
                    : noises_.count > 0 && Chance(0.5, random) ? UserNoise(length, random)
                    : Chance(0.07, random) ? ColouredNoise(length, rate_, random)
                                           : ChangingSound(length, rate_, random);
  Scale(kLevel, samples);
  const double power = MeasureActivity(samples, rate_).power;
  if (Chance(0.3, random)) Pad(power, random, samples);
  if (Chance(0.4, random))
    Reverberate({LogUniform(0.2, 2, random), random.Uniform(-6, 12)}, rate_, random, samples);
  if (Chance(0.6, random))
    AddNoise(ColouredNoise(samples.size(), rate_, random), power, random.Uniform(10, 60), samples);
  if (Chance(0.3, random)) DrawBand(rate_, random, samples);
  return samples;
}

}  // namespace hearken
