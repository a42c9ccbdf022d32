#include <numeric>

#include "base/enum-names.h"
#include "base/simd-target.h"
#include "matrix/cpu/cpu-backend.h"
#include "model/encoder-runner.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/network.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "model/lstm/quantized-file.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr Chunking kChunking{3, 2};

Nnet Model(Chunking chunking, int lstm_layers = 2) {
  Nnet model;
  for (int i = 0; i < lstm_layers; ++i)
    AppendLayer({{LayerType::kBiLstm, i == 0 ? 3 : 6, 6}, 0.7F}, 1, model);
  AppendLayer({{LayerType::kAffine, 6, 4}, 0.7F}, 1, model);
  AppendLayer({{LayerType::kSoftmax, 4, 4}}, 1, model);
  SetChunking(chunking, model);
  return model;
}

Matrix Score(Backend& backend, const InferenceNnet& model, ConstMatrixView feats) {
  const std::string key = "u";
  return EncoderRunner(LstmEncoder(backend, model), backend).Run({&feats, 1}, {&key, 1}).front();
}

// All the utterances go together, each with as many chunks at a time as its number says.
std::vector<Matrix> ScoreInSteps(Backend& backend, const InferenceNnet& model,
                                 const std::vector<Matrix>& feats) {
  const LstmEncoder encoder(backend, model);
  EncoderRunner runner(encoder, backend);
  std::vector<Matrix> scores(feats.size());
  std::vector<EncoderState> states(feats.size());
  while (true) {
    std::vector<EncoderStep> steps;
    std::vector<int> owners;
    for (int i = 0; i < std::ssize(feats); ++i) {
      const int left = feats[i].rows() - scores[i].rows();
      const int wanted = (1 + i % 3) * kChunking.frames;
      const int given = std::min(left, wanted + kChunking.look_ahead);
      if (left == 0) continue;
      steps.push_back({feats[i].View().Rows(scores[i].rows(), given), given == left ? left : wanted,
                       &states[i]});
      owners.push_back(i);
    }
    if (steps.empty()) return scores;
    const std::vector<Matrix> more = runner.Advance(steps);
    for (size_t i = 0; i < more.size(); ++i) scores[owners[i]].AppendRows(more[i]);
  }
}

std::vector<Matrix> Utterances() {
  std::vector<Matrix> feats;
  for (const int frames : {7, 1, 20, 12, 4}) feats.push_back(RandomMatrix(frames, 3, feats.size()));
  return feats;
}

using StreamingLstm = BackendTest;
RUN_ON_EVERY_BACKEND(StreamingLstm);

// In one layer, a chunk's scores are those of a plain BiLSTM on the utterance up to the end of its
// look-ahead.
TEST_P(StreamingLstm, AChunkIsThatOfAPlainBiLstmOnTheFramesSoFar) {
  const Matrix feats = RandomMatrix(13, 3, 1);
  const Matrix scores = Score(backend(), InferenceNnet(Model(kChunking, 1)), feats);
  for (int first = 0; first < feats.rows(); first += kChunking.frames) {
    const int count = std::min(kChunking.frames, feats.rows() - first);
    const int seen = std::min(first + count + kChunking.look_ahead, feats.rows());
    const Matrix plain = Score(backend(), InferenceNnet(Model({}, 1)), feats.View().Rows(0, seen));
    EXPECT_TRUE(
        MatricesNear(scores.View().Rows(first, count), plain.View().Rows(first, count), 1e-5))
        << first;
  }
}

TEST_P(StreamingLstm, LayersDoNotAddToTheLookAhead) {
  const InferenceNnet model(Model(kChunking, 3));
  Matrix feats = RandomMatrix(12, 3, 1);
  const auto first_two_chunks = [&] {
    return Matrix(Score(backend(), model, feats).View().Rows(0, 6));
  };
  const Matrix before = first_two_chunks();
  feats(8, 0) += 1;
  EXPECT_EQ(first_two_chunks(), before);
  feats(7, 0) += 1;
  EXPECT_NE(first_two_chunks(), before);
}

TEST_P(StreamingLstm, StepsInABatchGiveWhatTrainingValidatesOn) {
  const std::vector<Matrix> feats = Utterances();
  const std::vector<Matrix> scores =
      ScoreInSteps(backend(), InferenceNnet(Model(kChunking)), feats);
  Network network(backend(), Model(kChunking));
  for (size_t i = 0; i < feats.size(); ++i) {
    const DeviceView logits =
        network.Forward(Pass::kInference, PackFrames(std::array{feats[i].View()}));
    backend().Activate(Activation::kLogSoftmax, logits, logits);
    EXPECT_TRUE(MatricesNear(scores[i], Download(backend(), logits), 1e-5)) << i;
  }
}

TEST_P(StreamingLstm, GradientsMatchFiniteDifferences) {
  constexpr float kStep = 0.01F;
  const std::vector<Matrix> feats{RandomMatrix(8, 3, 1), RandomMatrix(4, 3, 2)};
  const PackedFrames packed = PackFrames(std::vector<ConstMatrixView>(feats.begin(), feats.end()));
  const std::vector<uint64_t> seeds{1, 2};
  const Matrix weights = RandomMatrix(12, 4, 3);
  const auto loss = [&](Network& network) {
    const Matrix output =
        Download(network.backend(), network.Forward(Pass::kTraining, packed, seeds));
    return std::inner_product(output.values().begin(), output.values().end(), weights.data(), 0.0);
  };
  Nnet model = Model(kChunking);
  for (LayerSpec& layer : model.layers) {
    if (layer.is_lstm()) layer.dropout = {.forward = 0.25F, .forward_step = true};
  }
  Network network(backend(), model);
  loss(network);
  backend().Upload(weights, network.OutputGradient());
  network.Backward(packed.layout, seeds);
  const Matrix gradient = Download(backend(), network.gradient());

  CpuBackend cpu(1);
  Matrix expected(1, gradient.cols());
  for (int i = 0; i < gradient.cols(); ++i) {
    for (const float sign : {1.0F, -1.0F}) {
      Nnet moved = model;
      moved.parameters[i] += sign * kStep;
      Network other(cpu, moved);
      expected(0, i) += static_cast<float>(sign * loss(other) / (2 * kStep));
    }
  }
  EXPECT_TRUE(MatricesNear(gradient, expected, 2e-3));
}

TEST(StreamingLstmOnCpu, ScoresDependOnNeitherTheStepsNorTheBatchNorTheThreads) {
  Nnet wide;
  AppendLayer({{LayerType::kBiLstm, 3, 192}, 0.2F}, 1, wide);
  AppendLayer({{LayerType::kBiLstm, 192, 192}, 0.2F}, 1, wide);
  AppendLayer({{LayerType::kAffine, 192, 800}, 0.2F}, 1, wide);
  AppendLayer({{LayerType::kSoftmax, 800, 800}}, 1, wide);
  SetChunking(kChunking, wide);
  const InferenceNnet model(wide);
  std::vector<Matrix> feats = Utterances();
  feats.push_back(RandomMatrix(500, 3, 9));
  ForEachSimdTarget([&] {
    for (const Precision precision : {Precision::kFp32, Precision::kInt16, Precision::kInt8}) {
      // Without a tuned kernel, OpenBLAS does the work.
      if (precision == Precision::kFp32 && CurrentSimdTarget() != SimdTarget::kAvx2 &&
          CurrentSimdTarget() != SimdTarget::kAvx512)
        continue;
      if (precision == Precision::kInt16 && !CpuBackend::Offers(precision)) continue;
      CpuBackend one(1, precision);
      CpuBackend three(3, precision);
      const std::vector<Matrix> scores = ScoreInSteps(three, model, feats);
      for (size_t i = 0; i < feats.size(); ++i)
        EXPECT_TRUE(scores[i] == Score(one, model, feats[i])) << EnumName(precision) << ' ' << i;
    }
  });
}

TEST(StreamingLstmFile, KeepsItsChunksAndRefusesAMixture) {
  const auto reread = [](const auto& model, bool binary) {
    using Model = std::remove_cvref_t<decltype(model)>;
    std::string bytes;
    Output output = Output::ToBytes(bytes);
    Codec<Model>::Write(output, binary, model);
    output.Close();
    Input input = Input::FromBytes(bytes, "model");
    return Codec<Model>::Read(input);
  };
  Nnet model = Model(kChunking);
  EXPECT_EQ(reread(model, true), model);
  EXPECT_EQ(reread(model, false).layers, model.layers);
  EXPECT_EQ(ChunkingOf(reread(InferenceNnet(model).Quantized(), true).layers), kChunking);
  model.layers[1].chunking = {};
  EXPECT_TRUE(FailsWith([&] { reread(model, true); }, {"must all be <StreamingBiLstm>"}));
}

}  // namespace
}  // namespace hearken
