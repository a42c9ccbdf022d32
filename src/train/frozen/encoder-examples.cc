#include "train/frozen/encoder-examples.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "audio/leveller.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "feat/transform/frames.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/ctc-labels.h"
#include "model/segment-room.h"

namespace hearken {

Matrix EncodedExample::Mixed(const LayerMix& mix, size_t first_layer) const {
  std::vector<Matrix> parts;
  for (const CompressedMatrix& layer : std::span(layers).subspan(first_layer, mix.layers.size()))
    parts.push_back(layer.Decompress());
  return mix.Apply(PasteFrames(std::vector<ConstMatrixView>(parts.begin(), parts.end())));
}

EncoderDevice EncoderDevice::Choose(const PretrainedModel& model, const std::vector<int>& layers,
                                    Backend& trainer, Precision cpu_precision) {
  try {
    if (trainer.is_gpu()) {
      RequireRoomForSegment(model.Load(trainer, layers), trainer);
      return {&trainer};
    }
  } catch (const OutOfMemory& error) {
    LogWarning("running the encoder on the CPU, as it does not fit the GPU: {}", error.what());
  }
  return {nullptr, cpu_precision};
}

std::string EncoderDevice::Name() const {
  return gpu != nullptr ? fmt::format("GPU ({})", EnumName(gpu->precision()))
                        : fmt::format("CPU ({})", EnumName(cpu_precision));
}

ExampleEncoder::ExampleEncoder(const PretrainedModel& model, const EncoderDevice& device,
                               LayerMix mix, ThreadPool& pool)
    : pool_(pool),
      width_(model.config.width),
      mix_(std::move(mix)),
      is_on_gpu_(device.gpu != nullptr) {
  if (is_on_gpu_) {
    model_ = model.Load(*device.gpu, mix_.layers);
    runners_.push_back(std::make_unique<EncoderRunner>(*model_.encoder, *device.gpu));
    return;
  }
  for (int i = 0; i < pool.size(); ++i)
    backends_.push_back(std::make_unique<CpuBackend>(1, device.cpu_precision));
  Backend& first = *backends_.front();
  first.LimitMemory(device.cpu_memory);
  model_ = model.Load(first, mix_.layers);
  if (device.cpu_memory != SIZE_MAX) {
    // The threads share what the weights leave, and the first holds those.
    const size_t left = first.SpareMemory();
    const size_t share = left / backends_.size();
    for (const std::unique_ptr<Backend>& backend : backends_) backend->LimitMemory(share);
    first.LimitMemory(device.cpu_memory - left + share);
  }
  for (const std::unique_ptr<Backend>& backend : backends_)
    runners_.push_back(std::make_unique<EncoderRunner>(*model_.encoder, *backend));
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

std::vector<EncodedExample> ExampleEncoder::Run(std::vector<Clip> clips, int worker) const {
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
  std::vector<Matrix> results = runners_[worker % runners_.size()]->Run(
      std::vector<ConstMatrixView>(inputs.begin(), inputs.end()), keys);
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
  const size_t in_batch = is_on_gpu_ ? std::clamp<size_t>(copies.size() / pool_.size(), 1, 8) : 2;
  std::vector<std::vector<EncodedExample>> batches((copies.size() + in_batch - 1) / in_batch);
  pool_.ParallelFor(static_cast<int>(batches.size()), [&](int batch, int worker) {
    std::vector<Clip> clips;
    for (size_t i = batch * in_batch; i < std::min((batch + 1) * in_batch, copies.size()); ++i)
      std::ranges::move(MakeClips(set, copies[i], recipe), std::back_inserter(clips));
    batches[batch] = Run(std::move(clips), worker);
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
    pool_.ParallelFor(pool_.size(), [&](int i, int) {
      Run({{"of the speed trial", {}, noise}}, i);
    });
  }
  return watch.Elapsed() / (kSeconds * pool_.size());
}

}  // namespace hearken
