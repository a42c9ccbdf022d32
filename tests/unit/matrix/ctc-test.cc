#include <cmath>
#include <numeric>

#include "base/random.h"
#include "matrix/device-buffer.h"
#include "matrix/plain-ops.h"
#include "model/lstm/packed-frames.h"
#include "support/backends.h"
#include "support/test-support.h"
#include "table/table.h"

namespace hearken {
namespace {

using Labels = std::vector<int32_t>;

struct Outcome {
  float loss;
  Matrix gradient;
};

std::vector<Outcome> RunCtc(Backend& backend, const std::vector<Matrix>& logits,
                            const std::vector<Labels>& labels) {
  const PackedFrames packed =
      PackFrames(std::vector<ConstMatrixView>(logits.begin(), logits.end()));
  Ragged<int32_t> sorted;
  for (const int source : packed.sources) sorted.Append(labels[source]);
  DeviceBuffer in(backend), grad(backend);
  backend.Fill(grad.Resize(packed.frames.rows(), packed.frames.cols()), NAN);
  const std::vector<float> losses =
      backend.CtcLoss({packed.layout, sorted, in.Assign(packed.frames), grad.view()});
  const std::vector<float> alone = backend.CtcLoss({packed.layout, sorted, in.view(), {}});
  const Matrix gradient = Download(backend, grad.view());
  std::vector<Outcome> outcomes(logits.size());
  for (int i = 0; i < packed.layout.size(); ++i) {
    EXPECT_TRUE(alone[i] == losses[i] || (std::isnan(alone[i]) && std::isnan(losses[i])));
    outcomes[packed.sources[i]] = {losses[i], UnpackFrames(packed.layout, gradient, i)};
  }
  return outcomes;
}

Outcome RunCtc(Backend& backend, const Matrix& logits, const Labels& labels) {
  return RunCtc(backend, std::vector<Matrix>{logits}, std::vector<Labels>{labels}).front();
}

DoubleMatrix Widen(const Matrix& matrix) {
  return {matrix.rows(), matrix.cols(), plain::Widen(matrix.values())};
}

// Checks the loss, and every `stride`-th value of the gradient against a central difference.
void CheckAgainst(double (*loss)(const DoubleMatrix&, std::span<const int32_t>),
                  const Matrix& logits, const Labels& labels, const Outcome& outcome,
                  size_t stride = 1) {
  DoubleMatrix wide = Widen(logits);
  const double expected = loss(wide, labels);
  EXPECT_NEAR(outcome.loss, expected, 1e-5 * std::max(1.0, expected));
  for (size_t i = 0; i < wide.size(); i += stride) {
    wide.data()[i] = logits.data()[i] + 1e-4;
    const double above = loss(wide, labels);
    wide.data()[i] = logits.data()[i] - 1e-4;
    EXPECT_NEAR(outcome.gradient.data()[i], (above - loss(wide, labels)) / 2e-4, 1e-4) << i;
    wide.data()[i] = logits.data()[i];
  }
}

using CtcOp = BackendTest;
RUN_ON_EVERY_BACKEND(CtcOp);

TEST_P(CtcOp, AgreesWithListingEveryPath) {
  const std::vector<Labels> labels{{}, {1}, {2, 2}, {1, 2, 1}, {1, 1, 2}, {2}};
  const int frames[] = {3, 4, 3, 3, 5, 1};
  std::vector<Matrix> logits;
  for (const int count : frames) logits.push_back(RandomMatrix(count, 3, logits.size(), 3));
  const std::vector<Outcome> outcomes = RunCtc(backend(), logits, labels);
  for (size_t i = 0; i < labels.size(); ++i) {
    CheckAgainst(plain::CtcLossOfAllPaths, logits[i], labels[i], outcomes[i]);
  }
}

TEST_P(CtcOp, LabelCountsAroundTheVectorWidth) {
  for (const int count : {7, 8, 15, 16, 17, 32, 70}) {
    Random random(count);
    Labels labels(count);
    for (int32_t& label : labels) label = random.Below(2) == 0 ? 1 : 1 + random.Below(36);
    const Matrix logits = RandomMatrix(2 * count + 3, 37, count, 4);
    CheckAgainst(plain::CtcLoss, logits, labels, RunCtc(backend(), logits, labels), 37 * count / 4);
  }
}

TEST_P(CtcOp, MoreStatesThanAGpuBlockHasThreads) {
  Labels labels(260);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = 1 + i * i % 11 % 4;
  const Matrix logits = RandomMatrix(350, 5, 1);
  CheckAgainst(plain::CtcLoss, logits, labels, RunCtc(backend(), logits, labels), 291);
}

TEST_P(CtcOp, ProbabilitiesBeyondTheRangeOfADouble) {
  // With uniform scores the loss is T ln K less the log of the number of paths, C(T + L, 2L).
  Labels labels(300);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = 1 + i % 4;
  const Outcome outcome = RunCtc(backend(), Matrix(2000, 5), labels);
  const double paths = std::lgamma(2301) - std::lgamma(601) - std::lgamma(1701);
  EXPECT_NEAR(outcome.loss, 2000 * std::log(5) - paths, 0.02);
  for (int t = 0; t < 2000; ++t) {
    const auto row = outcome.gradient.Row(t);
    ASSERT_NEAR(std::accumulate(row.begin(), row.end(), 0.0), 0, 1e-5);
  }
}

TEST_P(CtcOp, ConfidentlyWrongAndImpossibleTokens) {
  Matrix logits = RandomMatrix(5, 3, 1, 300);
  CheckAgainst(plain::CtcLossOfAllPaths, logits, {1, 2}, RunCtc(backend(), logits, {1, 2}));
  logits = RandomMatrix(5, 3, 2);
  logits(0, 1) = logits(2, 0) = -INFINITY;
  CheckAgainst(plain::CtcLossOfAllPaths, logits, {1, 2}, RunCtc(backend(), logits, {1, 2}));
}

TEST_P(CtcOp, HopelessUtterancesGetNoGradientAndSpareTheOthers) {
  std::vector<Matrix> logits(5, RandomMatrix(3, 4, 1));
  logits[2](1, 3) = NAN;
  for (int t = 0; t < 3; ++t) logits[3](t, 2) = -INFINITY;
  const std::vector<Outcome> outcomes =
      RunCtc(backend(), logits, {{1, 2}, {1, 1, 2}, {1}, {2}, {1, 2, 3, 1}});
  CheckAgainst(plain::CtcLossOfAllPaths, logits[0], {1, 2}, outcomes[0]);
  EXPECT_TRUE(std::isnan(outcomes[2].loss));
  for (const int i : {1, 3, 4}) EXPECT_EQ(outcomes[i].loss, INFINITY);
  for (const int i : {1, 2, 3, 4}) EXPECT_EQ(outcomes[i].gradient, Matrix(3, 4));
}

TEST_P(CtcOp, RefusesBadArguments) {
  const BatchLayout batch({3, 2});
  DeviceBuffer logits(backend());
  const auto fails = [&](const Ragged<int32_t>& labels, int rows,
                         std::initializer_list<std::string_view> parts) {
    return FailsWith([&] { backend().CtcLoss({batch, labels, logits.Zeros(rows, 4), {}}); }, parts);
  };
  EXPECT_TRUE(fails({{1}, {2, 0}}, 5, {"utterance 1", "label 0", "blank"}));
  EXPECT_TRUE(fails({{4}, {1}}, 5, {"utterance 0", "label 4", "4 outputs"}));
  EXPECT_TRUE(fails({{1}, {-1}}, 5, {"label -1"}));
  EXPECT_TRUE(fails({{1}, {1}, {1}}, 5, {"3 label sequences", "2 utterances"}));
  EXPECT_TRUE(fails({{1}, {1}}, 6, {"6 frames", "5"}));
}

template <typename T>
std::vector<T> ReadCase(const std::string& name) {
  std::vector<T> values;
  TableReader<T> reader("ark:" + ReferencePath("cases/ctc/" + name));
  for (const auto& entry : reader) values.push_back(entry.value);
  return values;
}

TEST_P(CtcOp, ReferenceCases) {
  REQUIRE_REFERENCE_DATA();
  const auto run = [&](const std::string& name) {
    return RunCtc(backend(), ReadCase<Matrix>(name + ".logits"),
                  ReadCase<Labels>(name + ".labels"));
  };
  const auto check = [&](const std::string& name, double loss, const Outcome& outcome) {
    EXPECT_NEAR(outcome.loss, loss, 1e-4 * loss) << name;
    EXPECT_TRUE(MatricesNear(outcome.gradient, ReadCase<Matrix>(name + ".grad")[0], 2e-5)) << name;
  };
  const std::map<std::string, double> losses{
      {"plain", 5.05942},     {"exact_fit", 5.36205},        {"repeat_fits", 3.48713},
      {"no_labels", 6.21892}, {"zero_probability", 3.81226}, {"saturated", 399.30685},
      {"all_blank", 6.89744}};
  for (const auto& [name, loss] : losses) check(name, loss, run(name)[0]);
  EXPECT_NEAR(run("long")[0].loss, 1155.712, 0.1);
  EXPECT_EQ(run("repeat_too_tight")[0].loss, INFINITY);
  EXPECT_EQ(run("too_many_labels")[0].loss, INFINITY);
  EXPECT_TRUE(std::isnan(run("nan_input")[0].loss));
  EXPECT_TRUE(FailsWith([&] { run("blank_in_labels"); }, {"label 0"}));
  EXPECT_TRUE(FailsWith([&] { run("label_too_big"); }, {"label 4", "4 outputs"}));
  const std::vector<Outcome> batch = run("batch");
  check("plain", 5.05942, batch[0]);
  EXPECT_EQ(batch[1].loss, INFINITY);
  check("no_labels", 6.21892, batch[2]);
}

}  // namespace
}  // namespace hearken
