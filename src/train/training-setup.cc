#include "train/training-setup.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/stopwatch.h"
#include "io/files.h"
#include "model/lstm/nnet-edit.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/nnet-memory.h"
#include "model/lstm/prototype.h"
#include "train/ctc-objective.h"
#include "train/feature-source.h"

namespace hearken {
namespace {

Nnet GivenModel(const std::string& name, std::vector<float> input_scales, int tokens) {
  Nnet model = ReadObject<Nnet>(name);
  if (model.input_dim() != std::ssize(input_scales) || model.output_dim() != tokens) {
    throw Error(
        "{} has {} inputs and {} outputs, but this run needs {} and {}; use its units, "
        "features, --delta-order and --stack",
        name, model.input_dim(), model.output_dim(), input_scales.size(), tokens);
  }
  if (!model.layers.front().is_trainable()) {
    throw Error("{}: the first layer must be an LSTM or affine one", name);
  }
  for (float& scale : input_scales) scale = 1 / scale;
  model.AbsorbInputScales(input_scales);
  model.accumulators.clear();
  for (LayerSpec& layer : model.layers) layer.has_accumulators = false;
  return model;
}

}  // namespace

Nnet RandomModel(const TrainerOptions& options, int inputs, int tokens) {
  const uint64_t seed = DeriveSeed(options.seed, "weights");
  const int width = options.cells * (options.bidirectional ? 2 : 1);
  const LayerType type = options.bidirectional ? LayerType::kBiLstm : LayerType::kLstm;
  const auto range = [](int fan_in) { return 1 / std::sqrt(static_cast<float>(fan_in)); };
  Nnet model;
  for (int layer = 0; layer < options.layers; ++layer) {
    LayerSpec spec{type, layer == 0 ? inputs : width, width};
    spec.chunking = options.streaming.chunking();
    AppendLayer({spec, range(options.cells), 1}, seed, model);
  }
  AppendLayer({{LayerType::kAffine, width, tokens}, range(width)}, seed, model);
  AppendLayer({{LayerType::kSoftmax, tokens, tokens}}, seed, model);
  return model;
}

void RequireRoomToTrain(const Nnet& model, const TrainerOptions& options, const Backend& backend) {
  RequireRoomToTrain(model.layers, UpdateRule::kAdamW, options.optimizer == OptimizerKind::kMuon,
                     backend);
}

double TimeTrainingFrame(const Nnet& model, int batch_size, int frames, Backend& backend) {
  constexpr int kMostFrames = 100;
  constexpr int kTries = 3;
  frames = std::clamp(frames, 1, kMostFrames);
  const std::vector<Example> examples(
      batch_size, {"of the speed trial", Matrix(frames, model.input_dim()), {1}});
  Batch batch;
  batch.AddParts(examples, INT32_MAX);
  Network network(backend, model);
  CtcObjective objective(network);
  double least = HUGE_VAL;
  for (int i = 0; i < kTries; ++i) {
    TimeSpent ignored;
    const Stopwatch watch;
    objective.Run(Pass::kTraining, batch, ignored);
    least = std::min(least, watch.Elapsed());
  }
  return least / (batch_size * frames);
}

TrainingSetup::TrainingSetup(const TrainerOptions& options, const TrainerPaths& paths)
    : options(options), paths(paths), tokens(CountTokens(paths.units)) {
  const LabelTable labels(paths.labels_rspecifier, tokens);
  options.uses_audio() ? ReadAudio(labels) : ReadFeatures(labels);
}

void TrainingSetup::ReadAudio(const LabelTable& labels) {
  ThreadPool pool(options.data_threads);
  audio = std::make_unique<TrainingAudio>(options, paths.units);
  train = audio->Read(paths.train_dir, labels, audio->train, pool);
  valid = audio->Read(paths.valid_dir, labels, audio->valid, pool);
  recipe = audio->frontend.input;
  feature_dim = Fbank(audio->frontend.features).dim();

  Options features;
  audio->frontend.features.Register(features);
  fingerprint = DeriveSeed(DeriveSeed(train.Fingerprint(), valid.Fingerprint()),
                           DeriveSeed(tokens, features.ToConfig()));
  for (const AudioStore* store : {&audio->train, &audio->valid, &audio->noises})
    feature_fingerprint = DeriveSeed(feature_fingerprint, store->fingerprint());
}

std::unique_ptr<ExampleSource> TrainingSetup::MakeSource(Pass pass, int threads) const {
  const bool trains = pass == Pass::kTraining;
  if (audio) {
    return std::make_unique<AudioSource>(trains ? train : valid,
                                         trains ? audio->train : audio->valid, *audio,
                                         trains ? &options : nullptr, threads);
  }
  return std::make_unique<FeatureSource>(trains ? train : valid, recipe, feature_dim,
                                         trains ? std::optional(options.augment) : std::nullopt);
}

void TrainingSetup::ReadFeatures(const LabelTable& labels) {
  train = ReadFeatureCorpus(paths.train_dir, labels);
  valid = ReadFeatureCorpus(paths.valid_dir, labels);
  FeatureSurvey survey = SurveyFeatures(train, options.input);
  recipe = {options.input, std::move(survey.stats)};
  feature_dim = survey.dim;
  fingerprint = DeriveSeed(DeriveSeed(train.Fingerprint(), valid.Fingerprint()),
                           DeriveSeed(survey.fingerprint, tokens));
  feature_fingerprint = ScanFeatures(valid, {""});
  feature_fingerprint =
      DeriveSeed(feature_fingerprint, ScanFeatures(train, options.augment.SpeedTags()));
}

Checkpoint TrainingSetup::StartingState() const {
  Checkpoint state;
  state.settings = options.Settings();
  state.data_fingerprint = fingerprint;
  state.feature_fingerprint = feature_fingerprint;
  if (options.init_model.empty()) {
    state.model = RandomModel(options, options.input.InputDim(feature_dim), tokens);
  } else {
    state.model = GivenModel(options.init_model, InputScales(options.input, feature_dim), tokens);
    if (const Chunking own = ChunkingOf(state.model.layers);
        own.streams() && own != options.streaming.chunking()) {
      throw Error(
          "{} is a streaming network; continue its training with --streaming --chunk-frames={} "
          "--look-ahead={}",
          options.init_model, own.frames, own.look_ahead);
    }
    WithContext(options.init_model,
                [&] { SetChunking(options.streaming.chunking(), state.model); });
    for (const float weight : state.model.parameters) {
      state.data_fingerprint = DeriveSeed(state.data_fingerprint, std::bit_cast<uint32_t>(weight));
    }
  }
  if (FileExists(CheckpointPath())) {
    Checkpoint stored = Checkpoint::Read(CheckpointPath());
    WithContext(CheckpointPath(), [&] { stored.CheckResumable(state); });
    stored.feature_fingerprint = feature_fingerprint;
    state = std::move(stored);
  }
  for (LayerSpec& layer : state.model.layers) {
    if (!layer.is_lstm()) continue;
    layer.dropout = {.forward = options.dropout,
                     .forward_step = options.dropout > 0,
                     .recurrent_step = options.cell_dropout > 0,
                     .no_memory_loss = options.cell_dropout > 0,
                     .recurrent = options.cell_dropout};
  }
  return state;
}

Nnet TrainingSetup::ForDecoding(Nnet model) const {
  model.AbsorbInputScales(InputScales(options.input, feature_dim));
  for (LayerSpec& layer : model.layers) layer.dropout = {};
  return model;
}

}  // namespace hearken
