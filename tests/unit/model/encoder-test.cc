#include "matrix/cpu/cpu-backend.h"
#include "model/encoder-runner.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/network.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "model/priors.h"
#include "model/score-table.h"
#include "support/backends.h"
#include "support/test-support.h"
#include "table/table.h"

namespace hearken {
namespace {

Nnet SmallModel() {
  Nnet model;
  AppendLayer({{LayerType::kBiLstm, 3, 10}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kLstm, 10, 6}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kAffine, 6, 4}, 0.5F}, 1, model);
  AppendLayer({{LayerType::kSoftmax, 4, 4}}, 1, model);
  return model;
}

Matrix ScoreOne(Backend& backend, const Nnet& model, ConstMatrixView feats) {
  const std::string key = "u";
  return EncoderRunner(LstmEncoder(backend, InferenceNnet(model)), backend)
      .Run({&feats, 1}, {&key, 1})
      .front();
}

class BatchInvariantEncoder final : public Encoder {
 public:
  int input_dim() const override { return 1; }
  int output_dim() const override { return 1; }
  int subsampling() const override { return 1; }
  int OutputFrames(int input_frames) const override { return input_frames; }
  bool is_batch_invariant() const override { return true; }
  size_t BatchBytes(Sequences, const Backend&) const override { return 2000; }
  std::vector<Matrix> Forward(Sequences inputs, Workspace&) const override {
    return std::vector<Matrix>(inputs.size());
  }
};

TEST(EncoderRunner, AMemoryCapHoldsOnSeveralThreads) {
  const BatchInvariantEncoder encoder;
  const Matrix frames(5, 1);
  const std::vector<ConstMatrixView> inputs(2, frames);
  const std::vector<std::string> keys{"a", "b"};
  CpuBackend backend(2, Precision::kFp32);
  EXPECT_EQ(EncoderRunner(encoder, backend, 2).Run(inputs, keys).size(), 2);
  backend.LimitMemory(1000);
  EXPECT_THROW(EncoderRunner(encoder, backend, 2).Run(inputs, keys), Error);
}

using Scoring = BackendTest;
RUN_ON_EVERY_BACKEND(Scoring);

TEST_P(Scoring, BatchesKeepTheOrderAndTheValues) {
  const TempDir dir;
  const auto feats = [](int i) { return RandomMatrix(1 + i * 7 % 5, 3, i); };
  TableWriter<Matrix> writer("ark:" + dir.Path("in"));
  for (int i = 0; i < 30; ++i) writer.Write(fmt::format("u{}", i), feats(i));
  writer.Close();
  ScoreTable(LstmEncoder(backend(), InferenceNnet(SmallModel()), true), backend(), {},
             "ark:" + dir.Path("in"), "ark:" + dir.Path("out"));
  TableReader<Matrix> reader("ark:" + dir.Path("out"));
  int i = 0;
  for (const auto& entry : reader) {
    EXPECT_EQ(entry.key, fmt::format("u{}", i));
    EXPECT_TRUE(MatricesNear(entry.value, ScoreOne(backend(), SmallModel(), feats(i++)), 1e-6));
  }
  EXPECT_EQ(i, 30);
}

TEST_P(Scoring, ATableOfLongUtterancesIsWrittenAsItIsRead) {
  const TempDir dir;
  const std::vector<int> lengths{9000, 2, 8000, 17000, 1};
  TableWriter<Matrix> writer("ark:" + dir.Path("in"));
  for (const int frames : lengths) writer.Write(std::to_string(frames), Matrix(frames, 1));
  writer.Write("wide", Matrix(1, 2));
  writer.Close();
  Nnet model;
  AppendLayer({{LayerType::kTanh, 1, 1}}, 1, model);
  // The last entry ends the run, when only the one before it is still waiting.
  testing::internal::CaptureStdout();
  EXPECT_THROW(ScoreTable(LstmEncoder(backend(), InferenceNnet(model), false), backend(), {},
                          "ark:" + dir.Path("in"), "ark,f:-"),
               Error);
  dir.Write("out", testing::internal::GetCapturedStdout());
  std::vector<int> written;
  TableReader<Matrix> reader("ark:" + dir.Path("out"));
  for (const auto& entry : reader) written.push_back(entry.value.rows());
  EXPECT_EQ(written, std::vector<int>(lengths.begin(), lengths.end() - 1));
}

TEST_P(Scoring, TheEncoderGivesWhatTrainingValidatesOn) {
  const Matrix feats = RandomMatrix(9, 3, 1);
  Network network(backend(), SmallModel());
  const DeviceView logits = network.Forward(Pass::kInference, PackFrames(std::array{feats.View()}));
  backend().Activate(Activation::kLogSoftmax, logits, logits);
  EXPECT_EQ(ScoreOne(backend(), SmallModel(), feats), Download(backend(), logits));
}

TEST_P(Scoring, AModelCanAbsorbInputScales) {
  const std::vector<float> scales{1, 3, 9};
  const Matrix feats = RandomMatrix(5, 3, 1);
  Matrix scaled = feats;
  for (size_t i = 0; i < scaled.size(); ++i) scaled.data()[i] *= scales[i % 3];
  Nnet model = SmallModel();
  model.AbsorbInputScales(scales);
  EXPECT_TRUE(MatricesNear(ScoreOne(backend(), model, feats),
                           ScoreOne(backend(), SmallModel(), scaled), 2e-6));
}

TEST_P(Scoring, ReproducesEesensForwardFiles) {
  REQUIRE_REFERENCE_DATA();
  const std::string golden = ReferencePath("eesen/golden/");
  const auto check = [&](const std::string& name, const std::string& output, bool log,
                         PriorOptions priors = {}) {
    const auto model = ReadObject<Nnet>(golden + "models/" + name + ".nnet");
    if (!priors.class_frame_counts.empty()) priors.class_frame_counts.insert(0, golden + "train/");
    const TempDir dir;
    ScoreTable(LstmEncoder(backend(), InferenceNnet(model), log), backend(),
               ReadLogPriors(priors, model.output_dim()), "ark:" + golden + "feats/input.ark",
               "ark:" + dir.Path("out"));
    TableReader<Matrix> ours("ark:" + dir.Path("out"));
    TableReader<Matrix> theirs("ark:" + golden + "forward/" + output + ".ark");
    for (const auto& entry : theirs) {
      const auto* own = ours.Next();
      ASSERT_TRUE(own != nullptr && own->key == entry.key);
      EXPECT_TRUE(MatricesNear(own->value, entry.value, 2e-6)) << name << " to " << output;
    }
  };
  for (const char* name :
       {"bilstm", "bilstm.txt", "bilstm.nonparallel", "legacy/2015-10", "legacy/2015-10.txt",
        "legacy/2016-02", "legacy/2016-02.txt", "legacy/bare.txt"}) {
    check(name, "bilstm.log", true);
  }
  check("bilstm", "bilstm.post", false);
  check("bilstm.layer1", "bilstm.layer1", false);
  check("bilstm", "bilstm.prior", true, {"label.counts"});
  check("bilstm", "bilstm.prior_nolog", false, {"label.counts"});
  check("bilstm", "bilstm.prior_scaled", true, {"label.counts", 0.7F, 1e-10F, 0.25F});
  check("bilstm", "bilstm.prior_zero", true, {"zero.counts"});
  check("lstm", "lstm.log", true);
  check("mixed", "mixed.log", true);
  check("mixed.dropout", "mixed.log", true);
}

}  // namespace
}  // namespace hearken
