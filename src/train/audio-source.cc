#include "train/audio-source.h"

#include <algorithm>

#include "corpus/recording-list.h"
#include "feat/feature-extraction.h"
#include "feat/transform/cmvn.h"
#include "io/files.h"

namespace hearken {
namespace {

// At most so many utterances, evenly spread, make up the statistics.
constexpr size_t kMostSurveyed = 2000;

FbankConfig ReadConfig(const TrainerOptions& options) {
  FbankConfig config = FbankConfig::Read(options.fbank_config);
  config.extraction.Check();
  if (config.extraction.speed != 1 || config.extraction.min_duration > 0) {
    throw Error("{}: training on audio takes no --speed or --min-duration; leave them out",
                options.fbank_config);
  }
  if (!config.features.use_log && options.input.goes_by_speech()) {
    throw Error("{}: --normalize={} needs logarithms; leave out --use-log-fbank",
                options.fbank_config, EnumName(options.input.normalize));
  }
  return config;
}

}  // namespace

TrainingAudio::TrainingAudio(const TrainerOptions& options, const std::string& units)
    : config(ReadConfig(options)),
      frontend{config.features, {options.input, {}}},
      train(frontend.sample_rate(), config.extraction.raw.Format()),
      valid(frontend.sample_rate(), config.extraction.raw.Format()),
      noises(frontend.sample_rate(), config.extraction.raw.Format()),
      tokens(TokenList::Read({units})) {
  if (!options.noise_dir.empty()) noises.AddNoises(options.noise_dir, config.extraction.raw);
}

Corpus TrainingAudio::Read(const std::string& dir, const LabelTable& labels, AudioStore& store,
                           ThreadPool& pool) {
  if (!FileExists(dir + "/wav.scp"))
    throw Error("{}/wav.scp is missing; without --fbank-config, training takes feats.scp", dir);
  Tally tally;
  std::vector<CorpusUtterance> utterances;
  for (ListedRecording& recording : ListRecordings({&dir, 1}, {true, {}})) {
    if (!recording.failure.empty()) {
      tally.Skip(recording.name(), recording.failure);
    } else if (labels.Find(recording.utterance.key, tally)) {
      std::optional<int>& channel =
          utterances.emplace_back(std::move(recording.utterance)).span.channel;
      if (!channel && config.extraction.channel >= 0) channel = config.extraction.channel;
    }
  }
  std::ranges::sort(utterances, {}, &CorpusUtterance::key);

  const size_t stride = utterances.size() / kMostSurveyed + 1;
  std::vector<DoubleMatrix> stats(&store == &train ? utterances.size() / stride + 1 : 0);
  const FbankFrontend fbank(frontend);
  std::vector<float> lengths(utterances.size());
  const std::vector<std::string> failures =
      store.Add(utterances, pool, [&](size_t place, const Samples& samples) {
        lengths[place] = static_cast<float>(samples.size());
        if (stats.empty() || place % stride != 0) return;
        if (const Matrix feats = fbank.ComputeFeatures(samples); !feats.empty())
          AccumulateTrainingStats(frontend.input.options.normalize, feats, stats[place / stride]);
      });
  for (const DoubleMatrix& own : stats) {
    if (!own.empty()) AddCmvnStats(own, frontend.input.stats);
  }

  Corpus corpus;
  corpus.dir = dir;
  for (size_t i = 0; i < utterances.size(); ++i) {
    if (failures[i].empty()) {
      corpus.Add(utterances[i].key, labels.Find(utterances[i].key, tally).value());
      corpus.lengths.push_back(lengths[i]);
      tally.Done();
    } else {
      tally.Skip(utterances[i].key, failures[i]);
    }
  }
  WithContext(dir, [&] { tally.RequireSome(); });
  if (frontend.input.stats.empty()) throw Error("{}: every utterance is shorter than a frame", dir);
  corpus.left_out = tally.skipped();
  return corpus;
}

AudioSource::AudioSource(const Corpus& corpus, const AudioStore& store, const TrainingAudio& audio,
                         const TrainerOptions* augment, int threads)
    : ExampleSource(augment != nullptr ? &augment->augment : nullptr),
      corpus_(corpus),
      store_(store),
      audio_(audio),
      augment_(augment),
      frontend_(audio.frontend),
      pool_(threads) {
  if (augment == nullptr) return;
  augmenter_.emplace(augment->waveform, augment->augment.Speeds(), frontend_.sample_rate(),
                     store.recordings(), audio.noises.recordings());
}

Matrix AudioSource::Normalized(const Samples& samples) const {
  Matrix feats = frontend_.ComputeFeatures(samples);
  FrontendState state;
  if (!feats.empty()) frontend_.Normalize(feats, state);
  return feats;
}

Matrix AudioSource::AugmentedInput(const Samples& samples, Random& random) const {
  const Matrix feats = Normalized(samples);
  if (feats.empty()) return {};
  const NetInputOptions& input = audio_.frontend.input.options;
  const Matrix changed = Augment(feats, augment_->augment, random);
  return MakeTrainingInput(changed, input, random.Below(std::min(input.subsample, changed.rows())));
}

Example AudioSource::MakeSpeech(int utterance, uint64_t epoch_seed) const {
  const std::string key = corpus_.Key(utterance);
  Example example{key, {}, {}, SeedOf(epoch_seed, "dropout", key)};
  if (augmenter_) {
    Random random(SeedOf(epoch_seed, "augment", key));
    const WaveformAugmenter::Speech speech = augmenter_->Augment(utterance, random);
    example.labels = corpus_.JoinLabels(speech.utterances, audio_.tokens);
    example.feats = AugmentedInput(speech.samples, random);
    if (ExampleFault(example).empty()) return example;
    // Made too short for its labels, perhaps; the original may still do.
  }
  example.labels = corpus_.Labels(utterance);
  example.feats = Normalized(store_.Read(utterance));
  if (!example.feats.empty())
    example.feats = MakeTrainingInput(example.feats, audio_.frontend.input.options);
  return example;
}

std::optional<Example> AudioSource::MakeNonSpeech(int utterance, uint64_t epoch_seed) const {
  const std::string key = corpus_.Key(utterance) + "+non-speech";
  Random random(SeedOf(epoch_seed, "augment", key));
  const std::optional<Samples> samples =
      augmenter_ ? augmenter_->DrawNonSpeech(random) : std::nullopt;
  if (!samples) return std::nullopt;
  return Example{key, AugmentedInput(*samples, random), {}, SeedOf(epoch_seed, "dropout", key)};
}

std::vector<Example> AudioSource::MakeExamples(std::span<const int> utterances,
                                               uint64_t epoch_seed) {
  const int count = static_cast<int>(utterances.size());
  std::vector<std::optional<Example>> made(2 * utterances.size());
  pool_.ParallelFor(2 * count, [&](int i, int) {
    made[i] = i < count ? MakeSpeech(utterances[i], epoch_seed)
                        : MakeNonSpeech(utterances[i - count], epoch_seed);
  });
  std::vector<Example> examples;
  for (std::optional<Example>& example : made) {
    if (example) examples.push_back(std::move(*example));
  }
  return examples;
}

}  // namespace hearken
