#include <cmath>

#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "model/priors.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr std::string_view kPrototype =
    "<Nnet>\n"
    "<AffineTransform> <InputDim> 3 <OutputDim> 2 <LearnRateCoef> 0.5 <ParamRange> 0.3\n"
    "<Tanh> <InputDim> 2 <OutputDim> 2\n"
    "<BiLstmParallel> <InputDim> 2 <CellDim> 4 <FgateBias> 1 <MaxGrad> 50 "
    "<ForwardTimeStepDropout> T <ForwardDropoutFactor> 0.25\n"
    "<Lstm> <InputDim> 4 <CellDim> 3\n"
    "<Softmax> <InputDim> 3 <OutputDim> 3\n"
    "</Nnet>\n";

Nnet Initialize(std::string_view prototype, uint64_t seed = 1) {
  const TempDir dir;
  return InitializeModel(dir.Write("nnet.proto", prototype), seed);
}

std::string ToBytes(const Nnet& model, bool binary) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  Codec<Nnet>::Write(output, binary, model);
  output.Close();
  return bytes;
}

Nnet FromBytes(std::string bytes) {
  Input input = Input::FromBytes(std::move(bytes), "model");
  return Codec<Nnet>::Read(input);
}

TEST(Prototype, SetsFieldsRangesAndForgetBiases) {
  const Nnet model = Initialize(kPrototype);
  ASSERT_EQ(model.layers.size(), 5U);
  EXPECT_EQ(model.layers[0].learn_rate_coef, 0.5F);
  EXPECT_EQ(model.layers[2].max_grad, 50);
  EXPECT_EQ(model.layers[2].dropout, (DropoutSpec{.forward = 0.25F, .forward_step = true}));
  ASSERT_EQ(model.parameters.size(), 8U + 2 * 46 + 105);
  for (size_t i = 0; i < model.parameters.size(); ++i) {
    // Each direction has 32 weights, then 2 biases for each of g, i, f and o.
    if (i >= 8 && i < 100 && (i - 8) % 46 / 2 == 18) {
      EXPECT_EQ(model.parameters[i], 1);
    } else {
      EXPECT_LE(std::abs(model.parameters[i]), i < 8 ? 0.3F : 0.02F);
    }
  }
}

TEST(Prototype, TheSeedSettlesTheWeights) {
  EXPECT_EQ(Initialize(kPrototype, 5), Initialize(kPrototype, 5));
  EXPECT_NE(Initialize(kPrototype, 5), Initialize(kPrototype, 6));
}

TEST(Prototype, NamesTheLineAndLayerAtFault) {
  const auto fails = [](std::string_view line, std::string_view part) {
    return FailsWith(
        [&] { Initialize(fmt::format("<Tanh> <InputDim> 2 <OutputDim> 2\n{}", line)); },
        {"nnet.proto:2", part});
  };
  EXPECT_TRUE(fails("<BiLstm> <InputDim> 2 <CellDim> 0", "layer 2 (<BiLstm>)"));
  EXPECT_TRUE(fails("<BiLstm> <InputDim> 2 <CellDim> 5", "odd"));
  EXPECT_TRUE(fails("<Lstm> <InputDim> 3 <CellDim> 5", "has 2 outputs"));
  EXPECT_TRUE(fails("<Lstm> <InputDim> 2 <CellDim> 4000000", "2^31"));
  EXPECT_TRUE(fails("<Lstm> <InputDim> 2 <OutputDim> 5", "<CellDim>"));
  EXPECT_TRUE(fails("<Softmax> <InputDim> 2 <OutputDim> 3", "same number"));
  EXPECT_TRUE(fails("<Lstm> <InputDim> 2 <CellDim> 5 <Peepholes> 1", "<Peepholes>"));
  EXPECT_TRUE(fails("<BiLstm> <InputDim> 2 <CellDim> 4 <ForwardDropoutFactor> 0.1", "exactly one"));
  EXPECT_TRUE(fails("<Gru> <InputDim> 2 <CellDim> 5", "not a layer type"));
  EXPECT_TRUE(FailsWith([] { Initialize("<Nnet>\n</Nnet>\n"); }, {"no layers"}));
}

TEST(ModelFile, RoundTripsWithAccumulators) {
  Nnet model = Initialize(kPrototype);
  model.accumulators.assign(model.parameters.size(), 0.5F);
  for (LayerSpec& layer : model.layers) layer.has_accumulators = layer.is_trainable();
  EXPECT_EQ(FromBytes(ToBytes(model, true)), model);
  const Nnet text = FromBytes(ToBytes(model, false));
  EXPECT_EQ(text.layers, model.layers);
  EXPECT_EQ(text.accumulators, model.accumulators);
  for (size_t i = 0; i < model.parameters.size(); ++i) {
    EXPECT_NEAR(text.parameters[i], model.parameters[i], 1e-7);
  }
}

TEST(ModelFile, EveryCutIsAnError) {
  const std::string bytes = ToBytes(Initialize(kPrototype), true);
  for (size_t size = 0; size + 1 < bytes.size(); ++size) {
    ASSERT_TRUE(FailsWith([&] { FromBytes(bytes.substr(0, size)); }, {})) << size;
  }
}

TEST(ModelFile, RefusesWrongShapesAndNan) {
  const std::string head = "<AffineTransform> <InputDim> 2 <OutputDim> 1 ";
  EXPECT_EQ(FromBytes(head + "[ 1 2 ] [ 3 ]").parameters, (std::vector<float>{1, 2, 3}));
  EXPECT_TRUE(FailsWith([&] { FromBytes(head + "[ 1 ] [ 3 ]"); }, {"layer 1", "1x1", "1x2"}));
  EXPECT_TRUE(FailsWith([&] { FromBytes(head + "[ 1 nan ] [ 3 ]"); }, {"layer 1", "NaN"}));
  EXPECT_TRUE(
      FailsWith([] { FromBytes("<Lstm> <InputDim> 0 <CellDim> 1 "); }, {"layer 1", "0 inputs"}));
  Nnet model = Initialize(kPrototype);
  model.parameters[9] = INFINITY;
  EXPECT_TRUE(FailsWith([&] { ToBytes(model, true); }, {"diverged"}));
}

TEST(ModelFile, WritesEesensBytes) {
  REQUIRE_REFERENCE_DATA();
  const auto golden = [](const std::string& name) {
    return Input(ReferencePath("eesen/golden/" + name + ".nnet")).ReadAll();
  };
  for (const std::string name : {"models/bilstm", "models/lstm", "models/mixed"}) {
    EXPECT_EQ(ToBytes(FromBytes(golden(name)), false), golden(name + ".txt")) << name;
  }
  for (const char* name : {"models/bilstm", "models/lstm.nonparallel", "models/mixed.dropout",
                           "train/mixed.adagrad"}) {
    EXPECT_EQ(ToBytes(FromBytes(golden(name)), true), golden(name)) << name;
  }
}

TEST(Priors, ScaleTheBlankAndBanUnseenClasses) {
  const std::vector<float> counts{6, 1, 0};
  const std::vector<float> priors =
      ScaledLogPriors(counts, {.class_frame_counts = "", .prior_scale = 0.5F, .blank_scale = 0.5F});
  EXPECT_FLOAT_EQ(priors[0], 0.5 * std::log(0.75));
  EXPECT_FLOAT_EQ(priors[1], 0.5 * std::log(0.25));
  EXPECT_GT(priors[2], 1e37);
}

}  // namespace
}  // namespace hearken
