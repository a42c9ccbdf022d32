#include "feat/pitch/pitch-options.h"

#include <cmath>

namespace hearken {
namespace {

void RequireRange(const char* option, float value, double least, double most) {
  if (value >= static_cast<float>(least) && value <= static_cast<float>(most)) return;
  throw UsageError("--{}={} must be from {:g} to {:g}", option, value, least, most);
}

}  // namespace

void PitchOptions::Register(Options& options) {
  options.Add("sample-frequency", &sample_frequency, "Sample rate of the audio, in Hz.");
  options.Add("min-f0", &min_f0, "Lowest pitch to search for, in Hz.");
  options.Add("max-f0", &max_f0, "Highest pitch to search for, in Hz.");
  options.Add("frame-length", &frame_length, "Length of a frame, in milliseconds.");
  options.Add("frame-shift", &frame_shift, "Time from one frame to the next, in milliseconds.");
  options.Add("snip-edges", &snip_edges,
              "Keep only frames that lie within the audio; if false, pad it with zeros.");
  options.Add("preemphasis-coefficient", &preemphasis,
              "Pre-emphasis: the fraction of the previous sample to subtract from each, after "
              "downsampling.");
  options.Add("resample-frequency", &resample_frequency, "Rate at which to analyse, in Hz.");
  options.Add("lowpass-cutoff", &lowpass_cutoff, "Highest frequency to analyse, in Hz.");
  options.Add("lowpass-filter-width", &lowpass_filter_width,
              "Zeros on each side of the low-pass filter; more make it sharper.");
  options.Add("upsample-filter-width", &upsample_filter_width,
              "Zeros on each side of the filter that interpolates the cross-correlation (NCCF) "
              "between lags.");
  options.Add("soft-min-f0", &soft_min_f0,
              "Soft lower limit of the pitch, in Hz: higher values penalise a low pitch more.");
  options.Add("delta-pitch", &delta_pitch, "Relative step from one candidate pitch to the next.");
  options.Add("penalty-factor", &penalty_factor, "Cost of the squared change in log pitch.");
  options.Add("nccf-ballast", &nccf_ballast,
              "Ballast term of the cross-correlation (NCCF): higher values make quiet frames count "
              "for less.");
  options.Add("frames-per-chunk", &frames_per_chunk,
              "If not 0, act as if the audio arrived this many frames at a time, so that the "
              "ballast knows only the loudness so far.");
  options.Add("recompute-frame", &recompute_frame,
              "With --frames-per-chunk, recompute the NCCF ballast of the first frames once this "
              "many have arrived.");
  options.Add("nccf-ballast-online", &nccf_ballast_online,
              "Take each frame's ballast from the audio up to its end, and never revise it.");
  options.Add("simulate-first-pass-online", &simulate_first_pass_online,
              "Fix each frame's pitch as its chunk arrives, as live decoding must.");
  options.Add("max-frames-latency", &max_frames_latency,
              "With --simulate-first-pass-online, the most frames by which the output may lag.");
}

void PitchOptions::Check() const {
  constexpr double kMaxSamples = 1 << 16;
  RequireRange("sample-frequency", sample_frequency, 100, 1e6);
  RequireRange("resample-frequency", resample_frequency,
               std::ceil(std::fmax(100, sample_frequency / 100)), 100 * sample_frequency);
  const double sample_time = 1000.0 / resample_frequency;
  RequireRange("frame-length", frame_length, 2 * sample_time, kMaxSamples * sample_time);
  RequireRange("frame-shift", frame_shift, 1.001 * sample_time, kMaxSamples * sample_time);
  RequireRange("preemphasis-coefficient", preemphasis, 0, 1);
  RequireRange("lowpass-cutoff", lowpass_cutoff, 10,
               std::fmin(sample_frequency, resample_frequency) / 2);
  RequireRange("lowpass-filter-width", lowpass_filter_width, 1, 100);
  RequireRange("upsample-filter-width", upsample_filter_width, 1, 100);
  RequireRange("max-f0", max_f0, 1, resample_frequency / 2);
  RequireRange("min-f0", min_f0, resample_frequency / kMaxSamples, max_f0);
  RequireRange("soft-min-f0", soft_min_f0, 0, max_f0);
  RequireRange("delta-pitch", delta_pitch, 1e-5, 1);
  RequireRange("penalty-factor", penalty_factor, 0, 1e6);
  RequireRange("nccf-ballast", nccf_ballast, 0, 1e12);
  RequireRange("frames-per-chunk", frames_per_chunk, 0, 1e6);
  if (recompute_frame < 0 || max_frames_latency < 0) {
    throw UsageError("--recompute-frame and --max-frames-latency must not be negative");
  }
  if (simulate_first_pass_online && frames_per_chunk == 0) {
    throw UsageError("--simulate-first-pass-online needs --frames-per-chunk, such as 10");
  }
}

}  // namespace hearken
