#include "recognizer/stream/batch-recognizer.h"

#include <malloc.h>

#include "model/lstm/prototype.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

double AllocatedBytes() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

TEST(BatchRecognizer, ThreadsTakeTurnsOnACappedBackendAndDeliverInOrder) {
  const TempDir dir;
  std::vector<CorpusUtterance> recordings(21);
  std::vector<std::string> said;
  for (CorpusUtterance& recording : recordings) {
    const Speech speech = Speech{.random = Random(said.size())}.Say(5);
    const std::vector<int16_t> samples = speech.Integers();
    recording.audio =
        dir.Write(fmt::format("{}.raw", said.size()),
                  {reinterpret_cast<const char*>(samples.data()), 2 * samples.size()});
    said.push_back(speech.said.Text());
  }
  recordings[7].audio = dir.Path("missing.raw");
  said[7] = "failed";
  RawAudioOptions raw;
  raw.rate = kRate;
  raw.encoding = RawEncoding::kS16Le;
  const BackendOptions device{.num_threads = 4, .max_memory = "100M"};
  const ModelDirectory model(ToneModel(), device);
  BatchRecognizer recognizer(model.acoustic(), model.backend(),
                             {device, raw.Format(), &model.graph(), ModelDecoderSettings()},
                             recordings.size());
  EXPECT_EQ(recognizer.workers(), 4);
  std::vector<std::string> heard;
  recognizer.Run(recordings, {.deliver = [&](size_t, const Recognition& result) {
                   heard.push_back(result.failure.empty() ? result.transcript.Text() : "failed");
                 }});
  EXPECT_EQ(heard, said);
}

TEST(BatchRecognizer, EightThreadsHoldOneCopyOfTheWeights) {
  const TempDir dir;
  std::filesystem::copy(ToneModel(), dir.Path("model"), std::filesystem::copy_options::recursive);
  double weight_bytes = 0;
  {
    LstmModel large = LstmModel::Read(ToneModel());
    const int tokens = large.network.output_dim();
    Nnet nnet;
    AppendLayer({{LayerType::kBiLstm, large.network.input_dim(), 16}}, 1, nnet);
    AppendLayer({{LayerType::kAffine, 16, 4096}}, 1, nnet);
    AppendLayer({{LayerType::kAffine, 4096, 4096}}, 1, nnet);
    AppendLayer({{LayerType::kAffine, 4096, tokens}}, 1, nnet);
    AppendLayer({{LayerType::kSoftmax, tokens, tokens}}, 1, nnet);
    weight_bytes = static_cast<double>(sizeof(float) * nnet.parameters.size());
    large.network = InferenceNnet(std::move(nnet));
    WriteModelDirectory(large, dir.Path("model"));
  }
  const std::vector<int16_t> samples = Speech().Say(1).Integers();
  CorpusUtterance recording;
  recording.audio =
      dir.Write("a.raw", {reinterpret_cast<const char*>(samples.data()), 2 * samples.size()});
  const std::vector<CorpusUtterance> recordings(16, recording);

  RawAudioOptions raw;
  raw.rate = kRate;
  raw.encoding = RawEncoding::kS16Le;
  const double before = AllocatedBytes();
  const BackendOptions device{.num_threads = 8};
  const ModelDirectory model(dir.Path("model"), device);
  BatchRecognizer recognizer(model.acoustic(), model.backend(), {device, raw.Format()},
                             recordings.size());
  ASSERT_EQ(recognizer.workers(), 8);
  std::vector<int> frames(recordings.size());
  recognizer.Run(recordings, {.take_scores = [&](size_t i, const ScoreChunk& chunk) {
                   frames[i] += chunk.scores.rows();
                 }});
  EXPECT_GT(std::ranges::min(frames), 0);
  EXPECT_LT(AllocatedBytes() - before, 1.5 * weight_bytes);
}

}  // namespace

}  // namespace hearken
