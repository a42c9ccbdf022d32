#include "train/frozen/encoder-examples.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "audio/leveller.h"
#include "base/stopwatch.h"
#include "feat/transform/frames.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/ctc-labels.h"

namespace hearken {

Matrix EncodedExample::Mixed(const LayerMix& mix, size_t first_layer) const {
  std::vector<Matrix> parts;
  for (const CompressedMatrix& layer : std::span(layers).subspan(first_layer, mix.layers.size()))
    parts.push_back(layer.Decompress());
  return mix.Apply(PasteFrames(std::vector<ConstMatrixView>(parts.begin(), parts.end())));
}

struct ExampleEncoder::Worker {
  Worker(const Encoder& encoder, Precision precision)
      : backend(1, precision), runner(encoder, backend) {}
  CpuBackend backend;
  EncoderRunner runner;
};

ExampleEncoder::ExampleEncoder(const PretrainedModel& model, Precision precision, LayerMix mix,
                               ThreadPool& pool)
    : pool_(pool),
      width_(model.config.width),
      mix_(std::move(mix)),
      backend_(std::make_unique<CpuBackend>(1, precision)),
      model_(model.Load(*backend_, mix_.layers)) {
  for (int i = 0; i < pool.size(); ++i)
    workers_.push_back(std::make_unique<Worker>(*model_.encoder, precision));
}

ExampleEncoder::~ExampleEncoder() = default;

std::vector<ExampleEncoder::Clip> ExampleEncoder::MakeClips(const LabelledAudio& set,
                                                            UtteranceCopy copy,
                                                            const CopyRecipe& recipe) const {
  const std::string key = set.corpus.Key(copy.utterance);
  if (copy.copy == 0)
    return {{key, set.corpus.Labels(copy.utterance), set.audio.Read(copy.utterance)}};
  // No corpus's key starts so, and so these clash with none.
  const std::string name = fmt::format("/copy{}/{}", copy.copy, key);
  Random random(DeriveSeed(recipe.seed, name));
  WaveformAugmenter::Speech speech = recipe.augmenter.Augment(copy.utterance, random);
  std::vector<int32_t> labels = set.corpus.JoinLabels(speech.utterances, recipe.tokens);
  const double seconds = static_cast<double>(speech.samples.size()) / model_.sample_rate();
  std::vector<Clip> clips;
  if ((seconds - 2 * model_.frame_shift()) * recipe.frames_per_second >
      static_cast<double>(MinimumCtcFrames(labels)))
    clips.push_back({name, std::move(labels), std::move(speech.samples)});
  if (std::optional<Samples> samples = recipe.augmenter.DrawNonSpeech(random))
    clips.push_back({"/non-speech" + name, {}, std::move(*samples)});
  return clips;
}

std::vector<EncodedExample> ExampleEncoder::Run(std::vector<Clip> clips, Worker& worker) const {
  std::vector<EncodedExample> examples;
  std::vector<Matrix> inputs;
  std::vector<std::string> keys;
  for (Clip& clip : clips) {
    if (model_.frontend->needs_even_level()) LevelSegment(clip.samples, model_.sample_rate());
    FrontendState state;
    Matrix input = model_.frontend->Compute(clip.samples, state).rows;
    if (model_.encoder->OutputFrames(input.rows()) == 0) continue;
    inputs.push_back(std::move(input));
    keys.push_back(clip.key);
    examples.push_back({std::move(clip.key), std::move(clip.labels), {}});
  }
  std::vector<Matrix> results =
      worker.runner.Run(std::vector<ConstMatrixView>(inputs.begin(), inputs.end()), keys);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!mix_.weights.empty()) results[i] = mix_.Apply(results[i]);
    for (int col = 0; col < results[i].cols(); col += width_)
      examples[i].layers.emplace_back(results[i].View().Cols(col, width_));
  }
  return examples;
}

std::vector<EncodedExample> ExampleEncoder::Encode(const LabelledAudio& set,
                                                   std::span<const UtteranceCopy> copies,
                                                   const CopyRecipe& recipe) {
  constexpr size_t kInBatch = 2;
  std::vector<std::vector<EncodedExample>> batches((copies.size() + kInBatch - 1) / kInBatch);
  pool_.ParallelFor(static_cast<int>(batches.size()), [&](int batch, int worker) {
    std::vector<Clip> clips;
    for (size_t i = batch * kInBatch; i < std::min((batch + 1) * kInBatch, copies.size()); ++i)
      std::ranges::move(MakeClips(set, copies[i], recipe), std::back_inserter(clips));
    batches[batch] = Run(std::move(clips), *workers_[worker]);
  });
  std::vector<EncodedExample> examples;
  for (std::vector<EncodedExample>& batch : batches)
    std::ranges::move(batch, std::back_inserter(examples));
  return examples;
}

double ExampleEncoder::TimeAudioSecond() {
  constexpr double kSeconds = 4;
  Random random(0);
  Samples noise(SampleCount(kSeconds, model_.sample_rate()));
  for (float& sample : noise) sample = static_cast<float>(random.Uniform(-1000, 1000));
  Stopwatch watch;
  // The first round fetches the weights.
  for (int round = 0; round < 2; ++round) {
    watch.Lap();
    pool_.ParallelFor(pool_.size(), [&](int i, int) { Run({{"", {}, noise}}, *workers_[i]); });
  }
  return watch.Elapsed() / (kSeconds * pool_.size());
}

}  // namespace hearken
