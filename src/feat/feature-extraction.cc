#include "feat/feature-extraction.h"

#include <cmath>
#include <optional>

#include "audio/audio-table.h"
#include "audio/resample.h"
#include "base/counted.h"
#include "base/log.h"
#include "base/random.h"
#include "base/strings.h"
#include "base/tally.h"
#include "feat/foreign-features.h"
#include "feat/speaker-table.h"
#include "feat/transform/cmvn.h"
#include "table/table.h"

namespace hearken {
namespace {

bool IsWarpFactor(float warp) { return warp > 0 && std::isfinite(warp); }

// One channel of a recording.
struct Track {
  Audio audio;
  int file_channels;
};

// At the chosen speed and at `rate`.
std::vector<float> PrepareSamples(Audio audio, double rate, const ExtractionOptions& options) {
  const bool down = audio.sample_rate > rate;
  if (audio.sample_rate != rate && !(down ? options.allow_downsample : options.allow_upsample)) {
    throw Error(
        "the audio is at {0} Hz but --sample-frequency is {1}; set --sample-frequency={0}, or "
        "resample with --allow-{2}sample",
        audio.sample_rate, rate, down ? "down" : "up");
  }
  if (options.speed != 1) return Resample(audio.samples, audio.sample_rate * options.speed, rate);
  if (audio.sample_rate == rate) return std::move(audio.samples);
  // Kaldi's filter, so that a model trained on Kaldi's features meets the same ones.
  const SincKernel kernel{.cutoff = 0.99 * std::min<double>(audio.sample_rate, rate) / 2,
                          .zeros = 6};
  return SincResampler(audio.sample_rate, rate, kernel).Apply(audio.samples);
}

class Extractor {
 public:
  Extractor(const FeatureKind& kind, const ExtractionOptions& options,
            const std::string& wspecifier)
      : kind_(kind),
        options_(options),
        writer_(options.output_format == FeatureFormat::kHtk ? "" : wspecifier, options.writer),
        htk_writer_(options.output_format == FeatureFormat::kHtk ? wspecifier : ""),
        durations_(options.durations_wspecifier) {
    if (!options.vtln_map.empty()) warps_.emplace(options.vtln_map, options.utt2spk);
  }

  // Returns no rows after counting the utterance as skipped.
  Matrix Compute(const std::string& key, Audio audio, double duration) {
    if (duration < options_.min_duration) {
      return Skip(key, fmt::format("it lasts {:g} s, less than --min-duration", duration));
    }
    std::string why_not;
    const float* warp = warps_ ? warps_->Find(key, why_not) : &options_.vtln_warp;
    if (warp == nullptr) return Skip(key, why_not);
    if (!IsWarpFactor(*warp)) throw Error("its VTLN warp factor {} is not positive", *warp);

    const std::vector<float> samples =
        PrepareSamples(std::move(audio), kind_.frame.sample_frequency, options_);
    if (!AllFinite(samples)) return Skip(key, "its audio holds NaN or infinity");
    Matrix feats = kind_.compute(samples, DeriveSeed(0, key), *warp);
    if (feats.empty()) {
      return Skip(
          key, fmt::format("it has {}, too few for one frame", Counted(samples.size(), "sample")));
    }
    if (!AllFinite(feats.values())) return Skip(key, "its features overflow; check its volume");
    if (options_.subtract_mean) {
      DoubleMatrix stats;
      AccumulateCmvnStats(feats, stats);
      ApplyCmvn(stats, false, feats);
    }
    return feats;
  }

  void Write(const std::string& key, Matrix feats, double duration) {
    writer_.Write(key, feats);
    const auto htk_shift = static_cast<int32_t>(std::llround(kind_.frame.frame_shift * 1e4));
    htk_writer_.Write(key, {std::move(feats), htk_shift, kind_.htk_kind});
    durations_.Write(key, duration);
    tally_.Done();
  }

  void Finish() {
    if (warps_) warps_->Close();
    tally_.Finish(writer_, htk_writer_, durations_);
  }

 private:
  Matrix Skip(const std::string& key, std::string_view reason) {
    tally_.Skip(key, reason);
    return {};
  }

  const FeatureKind& kind_;
  const ExtractionOptions& options_;
  std::optional<SpeakerTable<float>> warps_;
  FeatureWriter writer_;
  TableWriter<HtkFeatures> htk_writer_;
  TableWriter<float> durations_;
  Tally tally_;
};

}  // namespace

void ExtractionOptions::Register(Options& options) {
  options.Add("channel", &channel,
              "Channel to use, from 0. With -1 the audio should be mono; otherwise channel 0 is "
              "used, with a warning.");
  options.Add("min-duration", &min_duration, "Skip utterances shorter than this, in seconds.");
  options.Add("speed", &speed,
              "Speed perturbation: resample so that the audio plays this many times faster.");
  options.Add("allow-downsample", &allow_downsample, "Resample audio above --sample-frequency.");
  options.Add("allow-upsample", &allow_upsample, "Resample audio below --sample-frequency.");
  options.Add("write-utt2dur", &durations_wspecifier,
              "Also write each utterance's seconds, after --speed, as in ark,t:utt2dur.");
  writer.Register(options);
  raw.Register(options);
}

void ExtractionOptions::RegisterForMel(Options& options) {
  Register(options);
  options.Add(
      "vtln-warp", &vtln_warp,
      "Warp factor for vocal tract length normalisation (VTLN), when there is no --vtln-map.");
  options.Add("vtln-map", &vtln_map, "Table of VTLN warp factors, by utterance or speaker.");
  options.Add("utt2spk", &utt2spk, "Table of speakers, when --vtln-map is by speaker.");
  options.Add("subtract-mean", &subtract_mean, "Subtract each utterance's mean from its features.");
  options.Add("output-format", &output_format, "Format of the features: kaldi or htk.");
  options.Add("max-feature-vectors", &max_feature_vectors, "Has no effect; Kaldi accepts it too.");
}

void ExtractionOptions::Check() const {
  writer.Check();
  if (channel < -1) throw UsageError("--channel={} must be -1 or a channel from 0", channel);
  if (!(speed >= 0.1 && speed <= 10)) throw UsageError("--speed={} must be from 0.1 to 10", speed);
  if (!IsWarpFactor(vtln_warp)) throw UsageError("--vtln-warp={} must be positive", vtln_warp);
  if (!utt2spk.empty() && vtln_map.empty()) {
    throw UsageError("--utt2spk only serves --vtln-map; give both or neither");
  }
  if (output_format == FeatureFormat::kHtk && writer.compress) {
    throw UsageError("--compress needs --output-format=kaldi");
  }
}

void ExtractFeatures(const FeatureKind& kind, const ExtractionOptions& options,
                     const std::string& audio_rspecifier, const std::string& feats_wspecifier) {
  options.Check();
  TableReader<Track> reader(audio_rspecifier, [&, raw = options.raw.Format()](Input& input) {
    AudioReader audio(input, {raw});
    return Track{audio.ReadAll(std::max(options.channel, 0)), audio.channels()};
  });
  Extractor extractor(kind, options, feats_wspecifier);
  for (auto& entry : reader) {
    Audio& audio = entry.value.audio;
    if (audio.cut_short) WarnCutShort(entry.key, audio.length());
    if (entry.value.file_channels > 1 && options.channel < 0) {
      LogWarning("{}: the audio has {} channels; using channel 0, as --channel is not set",
                 entry.key, entry.value.file_channels);
    }
    const double duration = audio.duration() / options.speed;
    Matrix feats = WithContext(
        reader.Where(), [&] { return extractor.Compute(entry.key, std::move(audio), duration); });
    if (!feats.empty()) extractor.Write(entry.key, std::move(feats), duration);
  }
  extractor.Finish();
}

FbankConfig FbankConfig::Read(const std::string& path) {
  FbankConfig config;
  Options list;
  config.features.Register(list);
  config.extraction.Register(list);
  list.ReadConfig(path);
  return config;
}

}  // namespace hearken
