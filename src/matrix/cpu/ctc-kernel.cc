#include "matrix/cpu/ctc-kernel.h"

#include <algorithm>
#include <vector>

#include "base/simd-target.h"
#include "matrix/ctc-labels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/ctc-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

// Stands for log 0, but can be subtracted from itself.
constexpr float kNever = -1e30F;

HWY_INLINE Vector LogAdd(Vector a, Vector b) {
  // log(1 + e) = 2 atanh(z) with z = e / (2 + e), which is at most 1/3, so the series is short.
  const Vector e = Exp(hn::Neg(hn::Abs(hn::Sub(a, b))));
  const Vector z = hn::Div(e, hn::Add(e, Splat(2)));
  const Vector square = hn::Mul(z, z);
  Vector series = Splat(2.0F / 13);
#pragma GCC unroll 6
  for (int n = 11; n > 0; n -= 2) series = hn::MulAdd(series, square, Splat(2.0F / n));
  return hn::MulAdd(series, z, hn::Max(a, b));
}

// The forward-backward algorithm on log probabilities, shifted at each frame to keep their
// precision. State i has a blank, and after it label i; the last state's label is impossible.
// Keeping blanks and labels in separate arrays lets them share one of their sums, so that a
// state costs two LogAdds rather than three.
class Trellis {
 public:
  Trellis(const CtcArgs& args, int utterance, Scratch& scratch)
      : args_(args),
        utterance_(utterance),
        labels_(args.labels[utterance]),
        count_(static_cast<int>(labels_.size())),
        frames_(args.batch.length(utterance)),
        width_(RoundUp(count_ + 1, kLanes)),
        stride_(CtcArrayStride(count_, kLanes)),
        normalizers_(frames_) {
    memory_ = scratch.Get(CtcScratchSize(frames_, count_, kLanes)) + kLanes;
    std::fill_n(memory_ - kLanes, (kFixedArrays + 2) * stride_, kNever);
    for (int i = 1; i < count_; ++i) Array(kMaySkip)[i] = labels_[i] != labels_[i - 1] ? 1 : 0;
  }

  // Also leaves each frame's softmax in the gradient.
  float Forward() {
    Blanks(-1)[0] = 0;
    double log_scale = 0;
    float peak = 0;
    for (int t = 0; t < frames_; ++t) {
      normalizers_[t] = Softmax(Logits(t), args_.logits.cols(), Gradient(t));
      if (std::isnan(normalizers_[t].log_sum)) return normalizers_[t].log_sum;
      log_scale += peak;
      peak = StepForward(t, peak);
      if (peak < kNever / 2) return std::numeric_limits<float>::infinity();
    }
    const float end = hn::GetLane(
        LogAdd(Splat(Blanks(frames_ - 1)[count_]), Splat(Labels(frames_ - 1)[count_ - 1])));
    if (end < kNever / 2) return std::numeric_limits<float>::infinity();
    return static_cast<float>(-(log_scale + end));
  }

  // Subtracts each token's occupancy from the softmax.
  void Backward() {
    Array(kBlanksAhead)[count_] = 0;
    float peak = 0;
    for (int t = frames_ - 1; t >= 0; --t) {
      peak = StepBackward(t, peak);
      SubtractOccupancy(t);
    }
  }

 private:
  enum FixedArray { kMaySkip, kScores, kBlanksAhead, kLabelsAhead, kEither, kFixedArrays };
  static_assert(kFixedArrays == kCtcFixedArrays);

  // Each array has a vector's worth of margin on both sides.
  float* Array(size_t index) const { return memory_ + index * stride_; }
  float* Blanks(int t) const { return Array(kFixedArrays + 2 * static_cast<size_t>(t + 1)); }
  float* Labels(int t) const { return Blanks(t) + stride_; }

  const float* Logits(int t) const {
    return OnHost(args_.logits).Row(args_.batch.row(utterance_, t)).data();
  }
  float* Gradient(int t) const {
    if (args_.logit_grad.empty()) return nullptr;
    return OnHost(args_.logit_grad).Row(args_.batch.row(utterance_, t)).data();
  }

  // Puts the labels' log probabilities, less `shift`, in kScores, and returns the blank's.
  float GatherScores(int t, float shift) const {
    const float* logits = Logits(t);
    const float peak = normalizers_[t].peak;
    shift += normalizers_[t].log_sum;
    float* scores = Array(kScores);
    for (int i = 0; i < count_; ++i) scores[i] = (logits[labels_[i]] - peak) - shift;
    return (logits[0] - peak) - shift;
  }

  static Vector Extend(Vector path, Vector score) {
    return hn::Max(hn::Add(path, score), Splat(kNever));
  }
  Vector IfMaySkip(int i, Vector yes, Vector no) const {
    return hn::IfThenElse(hn::Gt(LoadAll(Array(kMaySkip) + i), Splat(0)), yes, no);
  }

  // Both steps return the largest value that they wrote, which is the next step's shift.
  float StepForward(int t, float shift) const {
    const Vector blank_score = Splat(GatherScores(t, shift));
    const float* old_blanks = Blanks(t - 1);
    const float* old_labels = Labels(t - 1);
    float* blanks = Blanks(t);
    float* labels = Labels(t);
    labels[-1] = kNever;
    Vector peak = Splat(kNever);
    for (int i = 0; i < width_; i += kLanes) {
      const Vector old_blank = LoadAll(old_blanks + i);
      const Vector either = LogAdd(old_blank, LoadAll(old_labels + i - 1));
      const Vector blank = Extend(either, blank_score);
      const Vector label = Extend(LogAdd(LoadAll(old_labels + i), IfMaySkip(i, either, old_blank)),
                                  LoadAll(Array(kScores) + i));
      StoreAll(blank, blanks + i);
      StoreAll(label, labels + i);
      peak = hn::Max(peak, hn::Max(blank, label));
    }
    return MaxOf(peak);
  }

  // The arrays ahead hold the score of finishing from each state at frame t + 1, that frame
  // included. Moves them back to frame t, and turns its forward scores into whole-path scores.
  float StepBackward(int t, float shift) const {
    const Vector blank_score = Splat(GatherScores(t, shift));
    float* blanks_ahead = Array(kBlanksAhead);
    float* labels_ahead = Array(kLabelsAhead);
    float* either = Array(kEither);
    float* blanks = Blanks(t);
    float* labels = Labels(t);
    for (int i = 0; i < width_; i += kLanes) {
      StoreAll(LogAdd(LoadAll(blanks_ahead + i), LoadAll(labels_ahead + i)), either + i);
    }
    Vector peak = Splat(kNever);
    for (int i = 0; i < width_; i += kLanes) {
      const Vector blank_rest = LoadAll(either + i);
      const Vector label_rest =
          LogAdd(LoadAll(labels_ahead + i),
                 IfMaySkip(i + 1, LoadAll(either + i + 1), LoadAll(blanks_ahead + i + 1)));
      StoreAll(hn::Add(LoadAll(blanks + i), blank_rest), blanks + i);
      StoreAll(hn::Add(LoadAll(labels + i), label_rest), labels + i);
      const Vector blank = Extend(blank_rest, blank_score);
      const Vector label = Extend(label_rest, LoadAll(Array(kScores) + i));
      StoreAll(blank, blanks_ahead + i);
      StoreAll(label, labels_ahead + i);
      peak = hn::Max(peak, hn::Max(blank, label));
    }
    return MaxOf(peak);
  }

  // Normalising each frame by itself cancels the rounding that its states have in common.
  void SubtractOccupancy(int t) const {
    const float* blanks = Blanks(t);
    float* labels = Labels(t);
    const Vector peak = Splat(std::max(RowMax(blanks, width_), RowMax(labels, width_)));
    Vector blank_sum = Splat(0);
    Vector label_sum = Splat(0);
    for (int i = 0; i < width_; i += kLanes) {
      const Vector label = Exp(hn::Sub(LoadAll(labels + i), peak));
      StoreAll(label, labels + i);
      label_sum = hn::Add(label_sum, label);
      blank_sum = hn::Add(blank_sum, Exp(hn::Sub(LoadAll(blanks + i), peak)));
    }
    const float scale = 1 / SumOf(hn::Add(blank_sum, label_sum));
    float* gradient = Gradient(t);
    gradient[0] -= scale * SumOf(blank_sum);
    for (int i = 0; i < count_; ++i) gradient[labels_[i]] -= scale * labels[i];
  }

  const CtcArgs& args_;
  int utterance_;
  std::span<const int32_t> labels_;
  int count_;
  int frames_;
  int width_;
  size_t stride_;
  std::vector<Normalizer> normalizers_;
  float* memory_;
};

float Loss(const CtcArgs& args, int utterance, Scratch& scratch) {
  const int frames = args.batch.length(utterance);
  const MatrixView gradient = OnHost(args.logit_grad);
  float loss = std::numeric_limits<float>::infinity();
  if (MinimumCtcFrames(args.labels[utterance]) <= frames) {
    Trellis trellis(args, utterance, scratch);
    loss = trellis.Forward();
    if (std::isfinite(loss) && !gradient.empty()) trellis.Backward();
  }
  if (!std::isfinite(loss) && !gradient.empty()) {
    for (int t = 0; t < frames; ++t) {
      std::ranges::fill(gradient.Row(args.batch.row(utterance, t)), 0.0F);
    }
  }
  return loss;
}

}  // namespace

CtcKernel MakeCtcKernel() { return Loss; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

CtcKernel GetCtcKernel() { return HEARKEN_DISPATCH(MakeCtcKernel)(); }

}  // namespace hearken::cpu
#endif
