#include "feat/speaker-turns.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

// The features are natural logarithms of power.
constexpr float kDecibel = std::numbers::ln10_v<float> / 10;
constexpr int kHalfPause = 8;  // Frames.

// Each frame's strongest band among those of the first formants, averaged over five frames.
std::vector<float> MeasureLoudness(ConstMatrixView log_mel) {
  constexpr int kReach = 2;
  const int frames = log_mel.rows();
  const int lowest = log_mel.cols() / 16;  // Above hum.
  std::vector<float> strongest(frames);
  for (int t = 0; t < frames; ++t)
    strongest[t] = std::ranges::max(log_mel.Row(t).subspan(lowest, (log_mel.cols() + 1) / 2));
  std::vector<float> loudness(frames);
  for (int t = 0; t < frames; ++t) {
    for (int near = t - kReach; near <= t + kReach; ++near)
      loudness[t] += strongest[std::clamp(near, 0, frames - 1)] / (2 * kReach + 1);
  }
  return loudness;
}

// The first frame, the quietest of each pause, and the end. A pause lies well below the peaks on
// both its sides, whatever their levels.
std::vector<int> FindPhraseBounds(std::span<const float> loudness) {
  constexpr float kDepth = 12 * kDecibel;
  const int frames = static_cast<int>(loudness.size());
  std::vector<int> bounds{0};
  float peak = -INFINITY;
  float valley = INFINITY;
  int valley_frame = -1;  // None until the envelope has fallen from the peak.
  for (int t = 0; t < frames; ++t) {
    const int from = std::max(t - kHalfPause, 0);
    const float envelope =
        std::ranges::max(loudness.subspan(from, std::min(t + kHalfPause + 1, frames) - from));
    if (valley_frame < 0) {
      peak = std::max(peak, envelope);
      if (envelope > peak - kDepth) continue;
    }
    if (envelope < valley) {
      valley = envelope;
      valley_frame = t;
    } else if (envelope > valley + kDepth) {
      bounds.push_back(valley_frame);
      peak = envelope;
      valley = INFINITY;
      valley_frame = -1;
    }
  }
  bounds.push_back(frames);
  return bounds;
}

struct Phrase {
  SpeakerTurn turn;
  float peak;
};

Phrase MeasurePhrase(ConstMatrixView log_mel, std::span<const float> loudness, int begin, int end) {
  const auto [least, peak] = std::ranges::minmax(loudness.subspan(begin, end - begin));
  // Near the peak, and above any steady noise.
  const float above_noise = std::min(least + 4 * kDecibel, (least + peak) / 2);
  const float threshold = std::max(peak - 22 * kDecibel, above_noise);
  std::vector<float> weights(end - begin);
  for (int t = begin; t < end; ++t) weights[t - begin] = loudness[t] >= threshold ? 1 : 0;
  Phrase phrase{{begin, end, {}}, peak};
  AccumulateCmvnStats(log_mel.Rows(begin, end - begin), phrase.turn.speech, weights);
  return phrase;
}

// A click, or a breath beside far louder speech, must not be raised to the level of speech.
bool IsIncidental(std::span<const Phrase> phrases, size_t index) {
  const double frames = CountFrames(phrases[index].turn.speech);
  const float beside = std::max(phrases[index > 0 ? index - 1 : 0].peak,
                                phrases[std::min(index + 1, phrases.size() - 1)].peak);
  constexpr int kShortestWord = 12;
  constexpr int kLongestBreath = 40;
  return frames < kShortestWord ||
         (frames < kLongestBreath && phrases[index].peak < beside - 28 * kDecibel);
}

// What lies between two turns goes to the louder, which raises it less; but not the quietest part
// of the pause, which may be the other's background.
int FindBoundary(std::span<const float> loudness, const SpeakerTurn& first,
                 const SpeakerTurn& second, bool first_is_louder) {
  int frame = first_is_louder ? second.begin : first.end;
  const float limit = loudness[frame] + 10 * kDecibel;
  if (first_is_louder) {
    while (frame > first.begin + 1 && loudness[frame - 1] < limit) --frame;
  } else {
    while (frame < second.end - 1 && loudness[frame] < limit) ++frame;
  }
  return frame;
}

// The squared difference of the means over its variance, for a band on average. About ten frames
// make one independent observation.
double Distance(const DoubleMatrix& a, const DoubleMatrix& b) {
  constexpr double kFramesInPhone = 10;
  constexpr double kLeastVariance = 2;  // That of a single vowel would make too much of any change.
  constexpr double kMostVariance = 8;   // More, as of pure tones, would hide any change.
  const int dim = a.cols() - 1;
  const double count_a = CountFrames(a);
  const double count_b = CountFrames(b);
  double sum = 0;
  for (int col = 0; col < dim; ++col) {
    const double mean_a = a(0, col) / count_a;
    const double mean_b = b(0, col) / count_b;
    const double scatter = a(1, col) - mean_a * a(0, col) + b(1, col) - mean_b * b(0, col);
    sum += (mean_a - mean_b) * (mean_a - mean_b) /
           std::clamp(scatter / (count_a + count_b), kLeastVariance, kMostVariance);
  }
  return sum / dim / (kFramesInPhone / count_a + kFramesInPhone / count_b);
}

// Chosen on held-out speakers: a lower one parts a sentence where its vowels change.
constexpr double kSameSpeakerDistance = 10;

// The closest neighbours first.
void MergeTurns(std::vector<SpeakerTurn>& turns) {
  std::vector<double> distances(turns.size() - 1);
  const auto measure = [&](size_t i) {
    distances[i] = Distance(turns[i].speech, turns[i + 1].speech);
  };
  for (size_t i = 0; i < distances.size(); ++i) measure(i);
  while (!distances.empty()) {
    const auto closest = std::ranges::min_element(distances);
    if (*closest >= kSameSpeakerDistance) return;
    const size_t i = closest - distances.begin();
    turns[i].end = turns[i + 1].end;
    AddCmvnStats(turns[i + 1].speech, turns[i].speech);
    turns.erase(turns.begin() + static_cast<ptrdiff_t>(i) + 1);
    distances.erase(closest);
    if (i > 0) measure(i - 1);
    if (i < distances.size()) measure(i);
  }
}

}  // namespace

std::vector<SpeakerTurn> FindSpeakerTurns(ConstMatrixView log_mel) {
  const std::vector<float> loudness = MeasureLoudness(log_mel);
  const std::vector<int> bounds = FindPhraseBounds(loudness);
  std::vector<Phrase> phrases;
  for (size_t i = 1; i < bounds.size(); ++i)
    phrases.push_back(MeasurePhrase(log_mel, loudness, bounds[i - 1], bounds[i]));

  std::vector<SpeakerTurn> turns;
  size_t last = 0;
  for (size_t i = 0; i < phrases.size(); ++i) {
    if (IsIncidental(phrases, i)) continue;
    turns.push_back(phrases[i].turn);
    if (turns.size() > 1) {
      SpeakerTurn& before = turns[turns.size() - 2];
      before.end = turns.back().begin =
          FindBoundary(loudness, before, turns.back(), phrases[last].peak > phrases[i].peak);
    }
    last = i;
  }
  if (turns.empty()) turns.push_back(std::ranges::max_element(phrases, {}, &Phrase::peak)->turn);
  turns.front().begin = 0;
  turns.back().end = log_mel.rows();
  MergeTurns(turns);
  return turns;
}

bool IsSameSpeaker(const DoubleMatrix& speech, const DoubleMatrix& other) {
  return Distance(speech, other) < kSameSpeakerDistance;
}

}  // namespace hearken
