#include "train/augment.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"

namespace hearken {
namespace {

void Zero(MatrixView values) {
  for (int row = 0; row < values.rows(); ++row) std::ranges::fill(values.Row(row), 0.0F);
}

}  // namespace

void AugmentOptions::Register(Options& options) {
  options.Add("speeds", &speeds,
              "Speed perturbation: the factors from which one is drawn for each utterance and "
              "epoch, such as 0.9,1,1.1. Without --fbank-config, each factor S other than 1 needs "
              "feats_spS.scp, from steps/make_fbank.sh --speed S.");
  options.Add("tempo", &tempo,
              "Tempo perturbation: stretch each utterance's features by exp(x), with x drawn "
              "uniformly between minus this and this; 0 for none.");
  options.Add("freq-masks", &freq_masks,
              "SpecAugment: the number of frequency masks in each utterance.");
  options.Add("freq-mask-width", &freq_mask_width,
              "SpecAugment: the greatest width of a frequency mask, in bins.");
  options.Add("time-masks", &time_masks,
              "SpecAugment: the number of time masks in each 100 frames.");
  options.Add("time-mask-width", &time_mask_width,
              "SpecAugment: the greatest width of a time mask, in frames.");
  options.Add(
      "consistency", &consistency,
      "Consistency regularisation (CR-CTC): the weight on the KL divergence between the outputs "
      "for two masked views of each example; 0 for none. It nearly doubles an epoch's time.");
}

void AugmentOptions::Check() const {
  if (tempo < 0 || tempo > 1) throw UsageError("--tempo must be from 0 to 1");
  if (std::min({freq_masks, freq_mask_width, time_mask_width}) < 0 || time_masks < 0 ||
      time_masks > 100) {
    throw UsageError(
        "SpecAugment's counts and widths must be at least 0, and --time-masks at most 100");
  }
  if (!(consistency >= 0 && consistency <= 10))
    throw UsageError("--consistency must be from 0 to 10");
  SpeedTags();
}

std::vector<double> AugmentOptions::Speeds() const {
  std::vector<double> values;
  for (const std::string& tag : SpeedTags())
    values.push_back(tag.empty() ? 1 : ParseNumber<double>(tag.substr(2)).value_or(1));
  return values;
}

std::vector<std::string> AugmentOptions::SpeedTags() const {
  std::vector<std::string> tags;
  for (const std::string_view text : Split(speeds, ',')) {
    const std::optional<double> speed = ParseNumber<double>(text);
    if (!speed || !(*speed > 0)) {
      throw UsageError("--speeds must be a list such as 0.9,1,1.1, not '{}'", speeds);
    }
    tags.push_back(*speed == 1 ? "" : fmt::format("sp{}", text));
  }
  return tags;
}

Matrix ChangeTempo(ConstMatrixView feats, double factor) {
  const int rows = std::max(static_cast<int>(std::lround(feats.rows() / factor)), 1);
  Matrix result(rows, feats.cols());
  for (int row = 0; row < rows; ++row) {
    const auto source = static_cast<int>((row + 0.5) * feats.rows() / rows);
    std::ranges::copy(feats.Row(source), result.Row(row).begin());
  }
  return result;
}

double DrawTempo(const AugmentOptions& options, Random& random) {
  return std::exp(random.Uniform(-options.tempo, options.tempo));
}

Matrix Augment(ConstMatrixView feats, const AugmentOptions& options, Random& random) {
  Matrix result = ChangeTempo(feats, DrawTempo(options, random));
  for (int mask = 0; mask < options.freq_masks; ++mask) {
    const int width = random.Below(std::min(options.freq_mask_width, result.cols()) + 1);
    Zero(result.View().Cols(random.Below(result.cols() - width + 1), width));
  }
  // Rounding at random keeps the rate right for short utterances.
  const auto masks =
      static_cast<int>(options.time_masks * result.rows() / 100.0 + random.Uniform());
  for (int mask = 0; mask < masks; ++mask) {
    const int width = random.Below(std::min(options.time_mask_width, result.rows()) + 1);
    Zero(result.View().Rows(random.Below(result.rows() - width + 1), width));
  }
  return result;
}

void MaskView(Random& random, MatrixView input) {
  constexpr double kRunsInRow = 0.04;
  constexpr int kLongestRun = 3;
  for (auto left = static_cast<int>(kRunsInRow * input.rows() + random.Uniform()); left > 0;
       --left) {
    const int first = random.Below(input.rows());
    Zero(input.Rows(first, std::min(1 + random.Below(kLongestRun), input.rows() - first)));
  }
}

}  // namespace hearken
