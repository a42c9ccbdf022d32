#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "matrix/cpu/cpu-backend.h"
#include "matrix/open-backend.h"
#include "model/encoder-runner.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "model/lstm/quantized-file.h"
#include "support/test-support.h"

namespace hearken {
namespace {

InferenceNnet EveryKindOfLayer() {
  Nnet model;
  AppendLayer({{LayerType::kAffine, 3, 9}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kTanh, 9, 9}}, 1, model);
  AppendLayer({{LayerType::kBiLstm, 9, 38}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kLstm, 38, 6}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kSigmoid, 6, 6}}, 1, model);
  AppendLayer({{LayerType::kAffine, 6, 67}, 2}, 1, model);
  AppendLayer({{LayerType::kSoftmax, 67, 67}}, 1, model);
  return InferenceNnet(model);
}

std::vector<Matrix> Score(const InferenceNnet& model, const std::vector<Matrix>& feats,
                          int threads = 1, size_t memory = SIZE_MAX) {
  CpuBackend backend(threads, model.weights.precision());
  backend.LimitMemory(memory);
  return EncoderRunner(LstmEncoder(backend, model), backend)
      .Run(std::vector<ConstMatrixView>(feats.begin(), feats.end()),
           std::vector<std::string>(feats.size(), "u"));
}

std::vector<Matrix> MixedUtterances() {
  std::vector<Matrix> feats;
  for (const int frames : {7, 1, 450, 30, 30, 201, 2}) {
    feats.push_back(RandomMatrix(frames, 3, feats.size(), 1 + feats.size()));
  }
  return feats;
}

std::string ToBytes(const InferenceNnet& model) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  Codec<InferenceNnet>::Write(output, true, model);
  output.Close();
  return bytes;
}

template <typename T = InferenceNnet>
T FromBytes(const std::string& bytes) {
  Input input = Input::FromBytes(bytes, "model");
  return Codec<T>::Read(input);
}

TEST(QuantizedModel, ScoresNearlyAsTheOriginal) {
  const InferenceNnet model = EveryKindOfLayer();
  const std::vector<Matrix> expected = Score(model, MixedUtterances());
  ForEachSimdTarget([&] {
    const std::vector<Matrix> scores = Score(model.Quantized(), MixedUtterances());
    for (size_t i = 0; i < scores.size(); ++i) {
      EXPECT_TRUE(MatricesNear(scores[i], expected[i], 0.015));
      EXPECT_FALSE(scores[i] == expected[i]);
    }
  });
}

TEST(QuantizedModel, ScoresDependOnNeitherTheBatchNorTheThreads) {
  const InferenceNnet model = EveryKindOfLayer().Quantized();
  const std::vector<Matrix> feats = MixedUtterances();
  ForEachSimdTarget([&] {
    std::vector<Matrix> alone;
    alone.reserve(feats.size());
    for (const Matrix& one : feats) alone.push_back(Score(model, {one}).front());
    for (const int threads : {1, 2, 5}) EXPECT_TRUE(Score(model, feats, threads) == alone);
  });
}

TEST(QuantizedModel, KeepsToACapOnMemory) {
  const InferenceNnet model = EveryKindOfLayer().Quantized();
  const std::vector<Matrix> feats(20, RandomMatrix(200, 3, 1));
  EXPECT_TRUE(Score(model, feats, 1, 1 << 20) == Score(model, feats));
  EXPECT_TRUE(FailsWith([&] { Score(model, feats, 1, 100 << 10); }, {"utterance u", "by itself"}));
}

TEST(QuantizedModel, ANanOrInfinityReachesItsUtterancesScoresAndNoOthers) {
  const InferenceNnet model = EveryKindOfLayer().Quantized();
  ForEachSimdTarget([&] {
    for (const float fault : {NAN, INFINITY, -INFINITY}) {
      std::vector<Matrix> feats{RandomMatrix(5, 3, 1), Matrix(4, 3)};
      feats[0](2, 1) = fault;
      const std::vector<Matrix> scores = Score(model, feats);
      EXPECT_TRUE(std::ranges::all_of(scores[0].values(), [](float x) { return std::isnan(x); }));
      EXPECT_TRUE(MatricesNear(scores[1], Score(EveryKindOfLayer(), {feats[1]}).front(), 0.015));
    }
  });
}

TEST(QuantizedModel, ThePrecisionAskedForWinsOverTheStoredOne) {
  const Matrix feats = RandomMatrix(30, 3, 1);
  const auto score = [&](const InferenceNnet& model, const BackendOptions& options) {
    const std::unique_ptr<Backend> backend =
        OpenBackend(options.ForWeights(model.weights.precision()));
    Workspace workspace(*backend);
    return LstmEncoder(*backend, model).Forward(std::array{feats.View()}, workspace).front();
  };
  const InferenceNnet model = EveryKindOfLayer();
  const InferenceNnet rounded = model.Quantized();
  EXPECT_EQ(score(model, {.precision = Precision::kInt8}), score(rounded, {}));
  EXPECT_EQ(score(model, {.int8 = true}), score(rounded, {.use_gpu = UseGpu::kOptional}));
  EXPECT_EQ(score(rounded, {.precision = Precision::kFp32}),
            score(InferenceNnet(rounded.ToNnet()), {}));
  EXPECT_NE(score(rounded, {.precision = Precision::kFp32}), score(rounded, {}));
  EXPECT_TRUE(FailsWith([&] { score(rounded, {.use_gpu = UseGpu::kYes}); }, {"--use-gpu=no"}));
  EXPECT_TRUE(FailsWith([&] { score(model, {.precision = Precision::kInt16, .int8 = true}); },
                        {"only one of --int8"}));
  EXPECT_TRUE(
      FailsWith([] { OpenBackend({.precision = Precision::kInt8, .pass = Pass::kTraining}); },
                {"cannot train"}));
}

TEST(QuantizedFile, KeepsTheModel) {
  const InferenceNnet model = EveryKindOfLayer().Quantized();
  EXPECT_TRUE(FromBytes(ToBytes(model)).ToNnet() == model.ToNnet());
  EXPECT_TRUE(FromBytes(ToBytes(EveryKindOfLayer())).ToNnet() == EveryKindOfLayer().ToNnet());
  EXPECT_TRUE(FailsWith([&] { FromBytes<Nnet>(ToBytes(model)); }, {"quantised", "only be run"}));
}

// Where the header's numbers lie, each after its size byte, and the layers.
constexpr size_t kVersionAt = 19;
constexpr size_t kChecksumAt = 29;
constexpr size_t kLayersAt = 33;

std::string OneLayerFile() {
  Nnet model;
  AppendLayer({{LayerType::kAffine, 8, 2}, 1}, 1, model);
  return ToBytes(InferenceNnet(model).Quantized());
}

TEST(QuantizedFile, EveryCutAndEveryChangedByteIsAnError) {
  const std::string bytes = OneLayerFile();
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x40;
    EXPECT_THROW(FromBytes(changed), Error) << i;
    EXPECT_THROW(FromBytes(bytes.substr(0, i)), Error) << i;
  }
  EXPECT_TRUE(FailsWith([&] { FromBytes(bytes.substr(0, 60)); }, {"cut short", "copy it again"}));
  std::string newer = bytes;
  newer[kVersionAt] = 3;
  EXPECT_TRUE(FailsWith([&] { FromBytes(newer); }, {"version 3", "upgrade"}));
}

TEST(QuantizedFile, ARightChecksumExcusesNoBadValue) {
  const auto read_with = [](size_t offset, auto value) {
    return [=] {
      std::string bytes = OneLayerFile();
      std::memcpy(&bytes[kLayersAt + offset], &value, sizeof(value));
      const uint32_t checksum =
          crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[kLayersAt]), bytes.size() - kLayersAt);
      std::memcpy(&bytes[kChecksumAt], &checksum, sizeof(checksum));
      FromBytes(bytes);
    };
  };
  // After "<AffineTransform> " come two sizes, 10 scales, 16 weights and the biases.
  EXPECT_TRUE(FailsWith(read_with(19, -1), {"layer 1", "-1 inputs"}));
  EXPECT_TRUE(FailsWith(read_with(24, 1 << 22), {"cut short"}));
  EXPECT_TRUE(FailsWith(read_with(28, NAN), {"a scale is NaN"}));
  EXPECT_TRUE(FailsWith(read_with(68, int64_t{0x7F7F7F7F7F7F7F7F}), {"more than 258"}));
  EXPECT_TRUE(FailsWith(read_with(84, INFINITY), {"a weight is NaN or infinite"}));
}

}  // namespace
}  // namespace hearken
