#include "model/priors.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "matrix/cpu/row-kernel.h"
#include "table/codec.h"

namespace hearken {

void PriorOptions::Register(Options& options) {
  options.Add("class-frame-counts", &class_frame_counts,
              "A vector of label counts, such as label.counts. The log priors that it gives are "
              "subtracted from the outputs, so use it with --apply-log=true.");
  options.Add("prior-scale", &prior_scale, "The scale on the log priors of --class-frame-counts.");
  options.Add("prior-cutoff", &prior_cutoff,
              "A class whose count in --class-frame-counts is below this gets a score so low that "
              "it is never decoded.");
  options.Add("blank-scale", &blank_scale,
              "The scale on the blank's count in --class-frame-counts; above 1, it lowers the "
              "blank's score.");
}

std::vector<float> ScaledLogPriors(std::span<const float> counts, const PriorOptions& options) {
  std::vector<double> adjusted;
  for (const float count : counts) adjusted.push_back(std::max(count, options.prior_cutoff));
  adjusted[0] *= options.blank_scale;
  const double total = std::accumulate(adjusted.begin(), adjusted.end(), 0.0);
  constexpr double kLargest = std::numeric_limits<float>::max();
  std::vector<float> priors;
  for (size_t i = 0; i < counts.size(); ++i) {
    const double ban = counts[i] < options.prior_cutoff ? kLargest / 2 : 0;
    const double prior = options.prior_scale * (std::log(adjusted[i] / total) + ban);
    priors.push_back(static_cast<float>(std::clamp(prior, -kLargest, kLargest)));
  }
  return priors;
}

Priors::Priors(std::span<const float> counts, float scale) {
  if (!counts.empty())
    log_priors_ = ScaledLogPriors(counts, {.class_frame_counts = {}, .prior_scale = scale});
}

void Priors::Apply(Matrix& scores) const {
  if (log_priors_.empty()) return;
  // Stands for minus infinity, which the vector code does not take.
  constexpr float kImpossible = -1e4F;
  const cpu::RowKernel kernel = cpu::GetRowKernel();
  for (int frame = 0; frame < scores.rows(); ++frame) {
    const std::span<float> row = scores.Row(frame);
    for (size_t i = 0; i < row.size(); ++i) row[i] = std::max(row[i] - log_priors_[i], kImpossible);
    kernel.activate(Activation::kLogSoftmax, row.data(), scores.cols(), row.data());
  }
}

std::vector<float> ReadLogPriors(const PriorOptions& options, int outputs) {
  const std::string& name = options.class_frame_counts;
  if (name.empty()) {
    if (options.prior_scale != 1 || options.blank_scale != 1) {
      throw UsageError("--prior-scale and --blank-scale need --class-frame-counts");
    }
    return {};
  }
  if (options.prior_cutoff <= 0 || options.blank_scale <= 0) {
    throw UsageError("--prior-cutoff and --blank-scale must be above 0");
  }
  const auto counts = ReadObject<std::vector<float>>(name);
  if (std::ssize(counts) != outputs) {
    throw Error(
        "{}: there are {} counts but the model has {} outputs; use the label.counts made "
        "with this model",
        name, counts.size(), outputs);
  }
  const auto [least, most] = std::ranges::minmax(counts);
  if (!AllFinite(counts) || least < 0 || most < options.prior_cutoff) {
    throw Error(
        "{}: counts must be finite and at least 0, and some must reach --prior-cutoff; give the "
        "label counts, not their logarithms",
        name);
  }
  return ScaledLogPriors(counts, options);
}

}  // namespace hearken
