#include "feat/energy-vad.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/tally.h"
#include "table/table.h"

namespace hearken {

void EnergyVadOptions::Register(Options& options) {
  options.Add("vad-energy-threshold", &energy_threshold,
              "A frame is loud if its log energy exceeds this plus --vad-energy-mean-scale times "
              "the utterance's mean log energy.");
  options.Add(
      "vad-energy-mean-scale", &energy_mean_scale,
      "Factor for the utterance's mean log energy, which is added to --vad-energy-threshold.");
  options.Add("vad-frames-context", &frames_context,
              "Frames on each side in the window that decides whether a frame is voiced.");
  options.Add("vad-proportion-threshold", &proportion_threshold,
              "A frame is voiced if at least this fraction of the frames in its window are loud.");
  options.Add("omit-unvoiced-utts", &omit_unvoiced, "Skip an utterance with no voiced frame.");
}

void EnergyVadOptions::Check() const {
  if (!std::isfinite(energy_threshold)) throw UsageError("--vad-energy-threshold must be finite");
  if (!std::isfinite(energy_mean_scale) || energy_mean_scale < 0) {
    throw UsageError("--vad-energy-mean-scale must be 0 or more");
  }
  if (frames_context < 0) throw UsageError("--vad-frames-context must be 0 or more");
  if (!(proportion_threshold > 0 && proportion_threshold < 1)) {
    throw UsageError("--vad-proportion-threshold must be above 0 and below 1");
  }
}

std::vector<float> ComputeEnergyVad(ConstMatrixView feats, const EnergyVadOptions& options) {
  const int frames = feats.rows();
  double sum = 0;
  for (int t = 0; t < frames; ++t) sum += feats(t, 0);
  const float threshold = options.energy_threshold + options.energy_mean_scale * sum / frames;
  std::vector<int> loud_before(frames + 1);
  for (int t = 0; t < frames; ++t) {
    loud_before[t + 1] = loud_before[t] + (feats(t, 0) > threshold ? 1 : 0);
  }
  std::vector<float> voiced(frames);
  for (int t = 0; t < frames; ++t) {
    const int begin = t - std::min(options.frames_context, t);
    const int end = t + 1 + std::min(options.frames_context, frames - 1 - t);
    // In single precision, in which 0.6 of 5 frames is exactly 3.
    const float needed = options.proportion_threshold * static_cast<float>(end - begin);
    voiced[t] = static_cast<float>(loud_before[end] - loud_before[begin]) >= needed ? 1 : 0;
  }
  return voiced;
}

void WriteEnergyVad(const EnergyVadOptions& options, const std::string& feats_rspecifier,
                    const std::string& wspecifier) {
  options.Check();
  TableReader<Matrix> reader(feats_rspecifier);
  TableWriter<std::vector<float>> writer(wspecifier);
  Tally tally;
  int64_t frames = 0;
  int64_t voiced_frames = 0;
  for (const auto& [key, feats] : reader) {
    if (feats.empty() || !AllFinite(feats.View().Cols(0, 1))) {
      tally.Skip(key, feats.empty() ? "it has no frames" : "its energies hold NaN or infinity");
      continue;
    }
    const std::vector<float> voiced = ComputeEnergyVad(feats, options);
    const int64_t count = std::ranges::count(voiced, 1.0F);
    if (count == 0 && options.omit_unvoiced) {
      tally.Skip(key, "no frame is voiced");
      continue;
    }
    if (count == 0) LogWarning("{}: no frame is voiced", key);
    writer.Write(key, voiced);
    frames += feats.rows();
    voiced_frames += count;
    tally.Done();
  }
  tally.Finish(writer);
  LogInfo("{} of {} frames are voiced", voiced_frames, frames);
}

}  // namespace hearken
