#include "feat/pitch/pitch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "feat/pitch/nccf.h"
#include "feat/pitch/smooth-path.h"

namespace hearken {
namespace {

constexpr int kFramesAtOnce = 32;

// Of a signal from its start to an end that only moves forward.
class RunningVariance {
 public:
  explicit RunningVariance(std::span<const float> signal) : signal_(signal) {}

  double UpTo(int64_t end) {
    for (; count_ < end; ++count_) {
      const double sample = signal_[count_];
      sum_ += sample;
      squares_ += sample * sample;
    }
    return count_ == 0 ? 0 : squares_ / count_ - std::pow(sum_ / count_, 2);
  }

 private:
  std::span<const float> signal_;
  int64_t count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

const PitchOptions& Checked(const PitchOptions& options) {
  options.Check();
  return options;
}

}  // namespace

// The ballast, which makes quiet frames count for little, scales with the variance of the signal.
// A frame gets the variance of all that had arrived with it, and the first --recompute-frame
// frames are revised once, when the last of them arrives.
class PitchTracker::Utterance {
 public:
  Utterance(const PitchTracker& tracker, std::vector<float> signal)
      : tracker_(tracker),
        options_(tracker.options_),
        signal_(std::move(signal)),
        variance_(signal_),
        path_(NewPath()),
        plain_(tracker.NumFrames(signal_.size(), false),
               tracker.last_lag_ - tracker.first_lag_ + 1) {}

  // Takes note that this much of the signal has arrived.
  void Receive(int64_t num_samples, bool more_to_come = true) {
    const int before = variances_.size();
    const int frames = std::min(tracker_.NumFrames(num_samples, more_to_come), plain_.rows());
    for (int frame = before; frame < frames; ++frame) {
      const int64_t end =
          std::min(tracker_.FirstSample(frame) + tracker_.frame_size(), num_samples);
      variances_.push_back(variance_.UpTo(options_.nccf_ballast_online ? end : num_samples));
    }
    if (!options_.nccf_ballast_online && before < options_.recompute_frame &&
        (frames >= options_.recompute_frame || !more_to_come)) {
      Revise(std::min(frames, options_.recompute_frame), variance_.UpTo(num_samples));
    }
  }

  // Fixes the result for the frames that have arrived, except that up to `latency` last ones wait
  // if they may yet change.
  void Decide(int latency) {
    const int frames = variances_.size();
    while (path_.frames() < frames) Search(std::min(kFramesAtOnce, frames - path_.frames()));
    const int first = result_.size() / 2;
    const int end = frames - path_.NumUndecided(latency);
    const std::vector<int> states = path_.Trace(first);
    for (int frame = first; frame < end; ++frame) {
      const int state = states[frame - first];
      const Taps& taps = tracker_.interpolation_[state];
      result_.push_back(std::inner_product(taps.weights.begin(), taps.weights.end(),
                                           plain_.Row(frame).begin() + taps.first, 0.0F));
      result_.push_back(1 / tracker_.periods_[state]);
    }
  }

  // Returns the first `frames` frames.
  Matrix Finish(int frames) {
    Receive(std::ssize(signal_), false);
    Decide(0);
    result_.resize(2 * static_cast<size_t>(frames));
    return {frames, 2, std::move(result_)};
  }

 private:
  SmoothPath NewPath() const {
    const float step = std::log1p(double{options_.delta_pitch});
    return {static_cast<int>(tracker_.periods_.size()), step * step * options_.penalty_factor};
  }

  double Ballast(double variance) const {
    return std::pow(variance * tracker_.window_, 2) * options_.nccf_ballast;
  }

  void Revise(int frames, double variance) {
    const auto differs = [&](double old) {
      return std::abs(old - variance) > (old + variance) / 100;
    };
    if (std::none_of(variances_.begin(), variances_.begin() + frames, differs)) return;
    revised_frames_ = frames;
    revised_ballast_ = Ballast(variance);
    path_ = NewPath();
  }

  // Beyond its ends the signal is zero.
  void CopyFrame(int frame, std::span<float> out) const {
    const int64_t start = tracker_.FirstSample(frame);
    const int64_t end = std::min(start + std::ssize(out), std::ssize(signal_));
    const int64_t first = std::max<int64_t>(start, 0);
    for (int64_t i = first; i < end; ++i) {
      out[i - start] = signal_[i] - options_.preemphasis * signal_[std::max(i - 1, first)];
    }
  }

  // Extends the path by `count` frames.
  void Search(int count) {
    const int first = path_.frames();
    Matrix frames(count, tracker_.frame_size());
    Matrix ballast(count, 1);
    for (int row = 0; row < count; ++row) {
      CopyFrame(first + row, frames.Row(row));
      ballast(row, 0) = Ballast(variances_[first + row]);
    }
    Matrix costs(count, tracker_.periods_.size());
    Matrix energy_product(count, 1);
    ComputeNccf({.frames = frames,
                 .ballast = ballast,
                 .window = tracker_.window_,
                 .first_lag = tracker_.first_lag_,
                 .interpolation = tracker_.interpolation_,
                 .plain = plain_.View().Rows(first, count),
                 .ballasted = costs,
                 .energy_product = energy_product});
    const float soft_min_f0 = options_.soft_min_f0;
    const float* periods = tracker_.periods_.data();
    for (int row = 0; row < count; ++row) {
      float scale = 1;
      if (const double revised = revised_ballast_ + energy_product(row, 0);
          first + row < revised_frames_ && revised > 0) {
        scale = std::sqrt((ballast(row, 0) + energy_product(row, 0)) / revised);
      }
      const std::span<float> values = costs.Row(row);
      for (size_t state = 0; state < values.size(); ++state) {
        const float nccf = scale * values[state];
        values[state] = 1 - nccf + soft_min_f0 * periods[state] * nccf;
      }
      path_.Advance(values);
    }
  }

  const PitchTracker& tracker_;
  const PitchOptions& options_;
  std::vector<float> signal_;
  RunningVariance variance_;
  std::vector<double> variances_;  // Of each frame that has arrived.
  int revised_frames_ = 0;
  double revised_ballast_ = 0;
  SmoothPath path_;
  Matrix plain_;  // [frames, lags]: the correlation without ballast, which is the one reported.
  std::vector<float> result_;
};

PitchTracker::PitchTracker(const PitchOptions& options)
    : options_(Checked(options)),
      downsampler_(options.sample_frequency, options.resample_frequency,
                   {options.lowpass_cutoff, options.lowpass_filter_width}),
      window_(options.resample_frequency * options.frame_length / 1000.0),
      shift_(options.resample_frequency * options.frame_shift / 1000.0) {
  const double rate = options.resample_frequency;
  const SincKernel kernel{rate / 2, options.upsample_filter_width};
  const double margin = kernel.reach() / 2;
  first_lag_ = std::ceil(rate * (1.0 / options.max_f0 - margin));
  last_lag_ = std::floor(rate * (1.0 / options.min_f0 + margin));
  if (first_lag_ < 0 || first_lag_ > last_lag_) {
    throw UsageError(
        "--max-f0={} and --upsample-filter-width={} do not fit --resample-frequency={}; raise it",
        options.max_f0, options.upsample_filter_width, rate);
  }
  const float longest = 1 / options.min_f0;
  for (float period = 1 / options.max_f0; period <= longest;) {
    if (periods_.size() == SmoothPath::kMaxStates) {
      throw UsageError("--delta-pitch={} makes over {} candidates; raise it", options.delta_pitch,
                       SmoothPath::kMaxStates);
    }
    periods_.push_back(period);
    Taps taps = kernel.At(period - first_lag_ / rate, rate);
    taps.weights.resize(
        std::min<int>(taps.weights.size(), last_lag_ - first_lag_ + 1 - taps.first));
    if (taps.first < 0) {
      taps.weights.erase(taps.weights.begin(), taps.weights.begin() - std::exchange(taps.first, 0));
    }
    interpolation_.push_back(std::move(taps));
    period *= 1.0 + options.delta_pitch;
  }
}

int64_t PitchTracker::FirstSample(int frame) const {
  return int64_t{frame} * shift_ + (options_.snip_edges ? 0 : shift_ / 2 - frame_size() / 2);
}

int PitchTracker::NumFrames(int64_t num_samples, bool more_to_come) const {
  const int needed = more_to_come ? frame_size() : window_;
  if (num_samples < needed && (more_to_come || options_.snip_edges)) return 0;
  const int64_t span = options_.snip_edges
                           ? num_samples - needed + shift_
                           : num_samples + shift_ / 2 - (more_to_come ? needed / 2 : 0);
  if (span / shift_ > std::numeric_limits<int>::max()) {
    throw Error("the audio makes too many frames; cut it into segments");
  }
  return span / shift_;
}

Matrix PitchTracker::Compute(std::span<const float> samples) const {
  const int64_t size = std::ssize(samples);
  // The downsampled signal may end in a sample that the audio only partly covers. Counting that
  // one could give a frame that other features lack.
  const int frames = NumFrames(size * static_cast<int>(options_.resample_frequency) /
                                   static_cast<int>(options_.sample_frequency),
                               false);
  if (frames == 0) return {0, 2};

  Utterance utterance(*this, downsampler_.Apply(samples));
  if (options_.frames_per_chunk > 0) {
    const int64_t chunk = std::max(1.0, double{options_.sample_frequency} * options_.frame_shift *
                                            options_.frames_per_chunk / 1000);
    for (int64_t arrived = chunk; arrived < size; arrived += chunk) {
      utterance.Receive(downsampler_.NumSettled(arrived));
      if (options_.simulate_first_pass_online) utterance.Decide(options_.max_frames_latency);
    }
  }
  utterance.Receive(downsampler_.NumSettled(size));
  return utterance.Finish(frames);
}

}  // namespace hearken
