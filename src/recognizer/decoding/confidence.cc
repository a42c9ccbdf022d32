#include "recognizer/decoding/confidence.h"

#include <algorithm>
#include <cmath>

#include "graph/fst/token-fst.h"

namespace hearken {
namespace {

constexpr size_t kTerms = 5;
using Terms = std::array<double, kTerms>;

int32_t UnitAt(const Path& path, int32_t frame) { return path.tokens[frame] - UnitToken(0); }

bool StartsUnit(const Path& path, int32_t frame) {
  return UnitAt(path, frame) != 0 && (frame == 0 || path.tokens[frame] != path.tokens[frame - 1]);
}

// Sums over the first frames of a path.
struct Sums {
  double units = 0;
  double cost = 0;         // Beyond that of the likeliest units.
  double greedy_cost = 0;  // The cost of those.
};

std::vector<Sums> SumUp(const FrameCosts& costs, const Path& path) {
  std::vector<Sums> sums(1);
  for (int32_t frame = 0; frame < std::ssize(path.tokens); ++frame) {
    Sums next = sums.back();
    next.units += StartsUnit(path, frame) ? 1 : 0;
    next.cost += costs.Cost(frame, UnitAt(path, frame));
    next.greedy_cost -= std::log(costs.Probability(frame, costs.Best(frame)));
    sums.push_back(next);
  }
  return sums;
}

// The mean over the word's units, each at its likeliest frame.
double PeakCost(const FrameCosts& costs, const Path& path, WordFrames word) {
  std::vector<double> peaks;
  for (int32_t frame = word.begin; frame < word.end; ++frame) {
    if (UnitAt(path, frame) == 0) continue;
    if (peaks.empty() || StartsUnit(path, frame)) peaks.push_back(1e-9);
    peaks.back() = std::max(peaks.back(), costs.Probability(frame, UnitAt(path, frame)));
  }
  double sum = 0;
  for (const double peak : peaks) sum -= std::log(std::min(peak, 1.0));
  return sum / static_cast<double>(std::max<size_t>(peaks.size(), 1));
}

Terms TermsOf(const WordEvidence& evidence) {
  constexpr double kSurest = 0.998;
  const double posterior = std::clamp<double>(evidence.posterior, 1 - kSurest, kSurest);
  return {1, std::log(posterior / (1 - posterior)), std::log(0.003 + evidence.peak_cost),
          std::log1p(evidence.misfit), std::log(0.02 + evidence.greedy_cost)};
}

template <typename Weights>
double Logistic(const Weights& weights, const Terms& terms) {
  double sum = 0;
  for (size_t i = 0; i < kTerms; ++i) sum += weights[i] * terms[i];
  return 1 / (1 + std::exp(-sum));
}

// Gauss and Jordan's elimination, of a positive definite matrix.
Terms Solve(std::array<Terms, kTerms> matrix, Terms right) {
  for (size_t pivot = 0; pivot < kTerms; ++pivot) {
    for (size_t row = 0; row < kTerms; ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (size_t col = 0; col < kTerms; ++col) matrix[row][col] -= factor * matrix[pivot][col];
      right[row] -= factor * right[pivot];
    }
  }
  for (size_t i = 0; i < kTerms; ++i) right[i] /= matrix[i][i];
  return right;
}

}  // namespace

std::vector<WordEvidence> GatherEvidence(const FrameCosts& costs, const Path& path,
                                         std::span<const WordFrames> words, double frame_shift) {
  const std::vector<Sums> sums = SumUp(costs, path);
  const auto frames = static_cast<int32_t>(path.tokens.size());
  const auto within = [&](double seconds) {
    return static_cast<int32_t>(std::min<double>(seconds / frame_shift, frames));
  };
  std::vector<WordEvidence> evidence;
  for (size_t i = 0; i < words.size(); ++i) {
    // A word answers for the units that were passed over just beside it.
    const WordFrames word = words[i];
    const int32_t begin = std::max(word.begin - within(0.25), i > 0 ? words[i - 1].end : 0);
    const int32_t end =
        std::min(word.end + within(0.25), i + 1 < words.size() ? words[i + 1].begin : frames);
    const Sums& from = sums[std::max(word.begin - within(1), 0)];
    const Sums& to = sums[std::min(word.end + within(1), frames)];
    evidence.push_back(
        {.peak_cost = static_cast<float>(PeakCost(costs, path, word)),
         .misfit = static_cast<float>(
             Misfit(sums[end].cost - sums[begin].cost,
                    static_cast<size_t>(sums[word.end].units - sums[word.begin].units))),
         .greedy_cost = static_cast<float>(std::max(to.greedy_cost - from.greedy_cost, 0.0) /
                                           std::max(to.units - from.units, 1.0))});
  }
  return evidence;
}

double Confidence(const WordEvidence& evidence, const Calibration& calibration) {
  if (calibration.confidence_weights)
    return Logistic(*calibration.confidence_weights, TermsOf(evidence));
  return evidence.posterior * std::exp(-evidence.peak_cost - evidence.misfit / 10);
}

// Newton's method, with a Gaussian prior.
std::array<float, 5> FitConfidenceWeights(std::span<const JudgedWord> words) {
  constexpr Terms kUsual{-1.5, 0.35, -0.5, -0.3, -0.7};
  constexpr Terms kPrecision{1, 20, 20, 10, 10};
  constexpr int kSteps = 40;
  Terms weights = kUsual;
  for (int step = 0; step < kSteps; ++step) {
    Terms gradient{};
    std::array<Terms, kTerms> curvature{};
    for (size_t i = 0; i < kTerms; ++i) {
      gradient[i] = kPrecision[i] * (kUsual[i] - weights[i]);
      curvature[i][i] = kPrecision[i];
    }
    for (const JudgedWord& word : words) {
      const Terms terms = TermsOf(word.evidence);
      const double chance = Logistic(weights, terms);
      for (size_t i = 0; i < kTerms; ++i) {
        gradient[i] += ((word.is_right ? 1 : 0) - chance) * terms[i];
        for (size_t j = 0; j < kTerms; ++j)
          curvature[i][j] += chance * (1 - chance) * terms[i] * terms[j];
      }
    }
    // A full step from far away can overshoot.
    const Terms change = Solve(curvature, gradient);
    const double longest =
        std::abs(std::ranges::max(change, {}, [](double x) { return std::abs(x); }));
    for (size_t i = 0; i < kTerms; ++i) weights[i] += change[i] / std::max(1.0, 3 * longest);
  }
  std::array<float, kTerms> fitted{};
  std::ranges::transform(weights, fitted.begin(),
                         [](double weight) { return static_cast<float>(weight); });
  return fitted;
}

double Misfit(double cost, size_t units) {
  // A long sentence's cost is mostly the model's steady rate of error, and not chance.
  const auto count = static_cast<double>(std::max<size_t>(units, 1));
  return std::max(cost, 0.0) / std::max(std::sqrt(count), count / 3);
}

double Misfit(const FrameCosts& costs, const Path& path) {
  const Sums all = SumUp(costs, path).back();
  return Misfit(all.cost, static_cast<size_t>(all.units));
}

}  // namespace hearken
