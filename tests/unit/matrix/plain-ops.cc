#include "matrix/plain-ops.h"

#include <algorithm>
#include <cmath>
#include <limits>

// These loops are the slow part of the op tests, which are otherwise compiled for build time.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("O2")
#endif

namespace hearken::plain {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double Dot(const double* a, const double* b, int size) {
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

double LogAdd(double a, double b) {
  return std::max(a, b) == kNever ? kNever
                                  : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

DoubleMatrix LogSoftmax(DoubleMatrix logits) {
  for (int t = 0; t < logits.rows(); ++t) {
    double total = kNever;
    for (const double logit : logits.Row(t)) total = LogAdd(total, logit);
    for (double& logit : logits.Row(t)) logit -= total;
  }
  return logits;
}

}  // namespace

std::vector<double> Widen(std::span<const float> values) { return {values.begin(), values.end()}; }

std::vector<double> Lstm(const LstmShape& shape, const BatchLayout& batch,
                         std::span<const double> parameters, std::span<const double> input,
                         CellDropout dropout, ConstMatrixView mask) {
  const int cells = shape.cells;
  std::vector<double> output(static_cast<size_t>(batch.rows()) * shape.outputs());
  for (int direction = 0; direction < shape.directions; ++direction) {
    const double* w = parameters.data() + direction * shape.direction_size();
    const double* u = w + 4 * cells * shape.inputs;
    const double* bias = u + 4 * cells * cells;
    const double* peepholes = bias + 4 * cells;
    for (int utterance = 0; utterance < batch.size(); ++utterance) {
      std::vector<double> c(cells);
      std::vector<double> m(cells);
      std::vector<double> z(4 * cells);
      for (int n = 0; n < batch.length(utterance); ++n) {
        const int row = batch.row(utterance, direction == 0 ? n : batch.length(utterance) - 1 - n);
        for (int j = 0; j < 4 * cells; ++j) {
          z[j] = bias[j] + Dot(w + j * shape.inputs, &input[row * shape.inputs], shape.inputs) +
                 Dot(u + j * cells, m.data(), cells);
        }
        for (int j = 0; j < cells; ++j) {
          const double keep = dropout == CellDropout::kNone ? 1 : mask(row, direction * cells + j);
          const double i = Sigmoid(z[cells + j] + peepholes[j] * c[j]);
          const double f = Sigmoid(z[2 * cells + j] + peepholes[cells + j] * c[j]);
          c[j] =
              (dropout == CellDropout::kState ? keep : 1) * f * c[j] + keep * i * std::tanh(z[j]);
          m[j] = Sigmoid(z[3 * cells + j] + peepholes[2 * cells + j] * c[j]) * std::tanh(c[j]);
          output[row * shape.outputs() + direction * cells + j] = m[j];
        }
      }
    }
  }
  return output;
}

double CtcLossOfAllPaths(const DoubleMatrix& logits, std::span<const int32_t> labels) {
  const DoubleMatrix scores = LogSoftmax(logits);
  double total = kNever;
  for (int path = 0; path < std::pow(scores.cols(), scores.rows()); ++path) {
    std::vector<int32_t> spelled;
    double score = 0;
    for (int t = 0, rest = path, previous = 0; t < scores.rows(); ++t, rest /= scores.cols()) {
      const int token = rest % scores.cols();
      if (token != 0 && token != previous) spelled.push_back(token);
      score += scores(t, previous = token);
    }
    if (std::ranges::equal(spelled, labels)) total = LogAdd(total, score);
  }
  return -total;
}

double CtcLoss(const DoubleMatrix& logits, std::span<const int32_t> labels) {
  const DoubleMatrix scores = LogSoftmax(logits);
  const int states = 2 * static_cast<int>(labels.size()) + 1;
  const auto token = [&](int state) { return state % 2 == 0 ? 0 : labels[state / 2]; };
  std::vector<double> alpha(states, kNever);
  alpha[0] = 0;
  for (int t = 0; t < scores.rows(); ++t) {
    for (int s = states - 1; s >= 0; --s) {
      if (s > 0) alpha[s] = LogAdd(alpha[s], alpha[s - 1]);
      if (s > 1 && token(s) != token(s - 2)) alpha[s] = LogAdd(alpha[s], alpha[s - 2]);
      alpha[s] += scores(t, token(s));
    }
  }
  return -LogAdd(alpha.back(), states > 1 ? alpha[states - 2] : kNever);
}

}  // namespace hearken::plain
