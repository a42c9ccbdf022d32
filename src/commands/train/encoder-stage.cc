#include "commands/train/encoder-stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <numeric>

#include "base/counted.h"
#include "base/duration.h"
#include "base/host-memory.h"
#include "base/log.h"
#include "base/progress-bar.h"
#include "base/strings.h"
#include "commands/train/training-plan.h"
#include "commands/train/work-directory.h"
#include "io/files.h"
#include "recognizer/models/model-directory.h"
#include "train/checkpoint.h"
#include "train/frozen/layer-probe.h"

namespace hearken {
namespace {

// The most audio that the probes learn from, and are judged on.
constexpr double kProbeTrainSeconds = 600;
constexpr double kProbeValidSeconds = 300;

LabelledAudio ReadSet(const Subset& subset, int rate, const std::optional<PcmFormat>& raw,
                      Dictionary& dictionary, ThreadPool& pool) {
  LabelledAudio set{{}, AudioStore(rate, raw)};
  const std::vector<std::string> failures = set.audio.Add(subset.utterances, pool);
  for (size_t i = 0; const CorpusUtterance& utterance : subset.utterances) {
    if (const std::string& failure = failures[i++]; !failure.empty())
      throw Error("{}: {}", utterance.where, failure);
    set.corpus.Add(utterance.key, dictionary.Label(utterance.text));
  }
  return set;
}

// Utterances as recorded, evenly spread, of about so many seconds in all.
std::vector<UtteranceCopy> Sample(const Subset& subset, double seconds) {
  const size_t all = subset.utterances.size();
  const size_t count = std::min(all, static_cast<size_t>(all * seconds / subset.seconds) + 1);
  std::vector<UtteranceCopy> copies(count);
  for (size_t i = 0; i < count; ++i) copies[i] = {static_cast<int>(i * all / count), 0};
  return copies;
}

std::string Describe(std::span<const LayerRange> ranges) {
  std::string text;
  for (const auto& [first, last] : ranges)
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", first,
                        last > first ? fmt::format("-{}", last) : "");
  return text;
}

}  // namespace

struct EncoderStage::ProbeExamples {
  std::vector<int> layers;
  std::vector<EncodedExample> train;
  std::vector<EncodedExample> valid;
};

struct EncoderStage::Inputs {
  LabelledAudio train;
  LabelledAudio valid;
  AudioStore noises;
  TokenList tokens;
  std::optional<WaveformAugmenter> augmenter = {};
  std::optional<CopyRecipe> recipe = {};
  std::optional<ProbeExamples> probed = {};
};

// A run of a set's copies: all the utterances as recorded, then all their first augmented copies,
// and so on.
struct EncoderStage::Part {
  const char* set_name;
  const LabelledAudio* set;
  size_t number;
  size_t first;
  size_t end;
};

EncoderStage::EncoderStage(const Job& job, LstmModel& model)
    : job_(job), model_(model), encoder_(model.encoder.value()), pool_(job.context.pool) {}

std::vector<LayerRange> EncoderStage::Candidates() const {
  if (job_.has_layers) return {{encoder_.mix.layers.front(), encoder_.mix.layers.back()}};
  return ChooseLayerRanges(encoder_.source.config.layers, encoder_.source.blocks());
}

std::vector<int> EncoderStage::CandidateLayers() const {
  const std::vector<LayerRange> ranges = Candidates();
  std::vector<int> layers(ranges.back().last - ranges.front().first + 1);
  std::iota(layers.begin(), layers.end(), ranges.front().first);
  return layers;
}

const EncoderDevice& EncoderStage::Device() {
  if (device_) return *device_;
  Backend& trainer = job_.context.backend;
  EncoderDevice device = EncoderDevice::Choose(encoder_.source, CandidateLayers(), trainer,
                                               CpuPrecisionFor(encoder_.source.precision));
  if (!trainer.is_gpu())
    device.cpu_memory = ParseBytes(job_.context.options.device.max_memory).value_or(SIZE_MAX);
  return device_.emplace(device);
}

void EncoderStage::LogEstimate() {
  const std::string& work = job_.context.work;
  const double seconds =
      job_.valid.seconds + job_.train.seconds +
      (job_.copies - 1) *
          AugmentedSeconds(static_cast<int>(job_.train.utterances.size()), job_.train.seconds);
  const double bytes =
      1.1 * seconds * model_.sample_rate() / encoder_.frame_step() * encoder_.feature_dim();
  // The probes' own training takes less time than their features.
  const double probed = job_.has_layers ? 0 : std::min(job_.train.seconds, kProbeTrainSeconds);
  const double each =
      ExampleEncoder(encoder_.source, Device(), {{Candidates().back().last}, {}}, pool_)
          .TimeAudioSecond();
  LogInfo("the encoder's features, with {}, will take {} of disk and up to {}",
          Counted(job_.copies - 1, "augmented copy", "augmented copies"),
          FormatBytes(static_cast<size_t>(bytes)), FormatDuration(each * (seconds + probed)));
  double cached = 0;
  std::error_code failure;
  for (const auto& entry :
       std::filesystem::directory_iterator(FeatureCacheIn(work) + "/train", failure))
    cached += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
  std::filesystem::path existing = work;
  while (!FileExists(existing)) existing = existing.parent_path();
  const size_t room = std::filesystem::space(existing, failure).available;
  if (!failure && static_cast<double>(room) + cached < bytes) {
    throw Error(
        "{} has only {} free; name a model directory on another disk, or give --augment=false",
        existing.string(), FormatBytes(room));
  }
}

std::string EncoderStage::Signature(const Inputs& inputs) const {
  uint64_t data = inputs.noises.fingerprint();
  if (job_.has_layers) data = DeriveSeed(data, AsBytes(encoder_.mix.weights.values()));
  for (const LabelledAudio* set : {&inputs.train, &inputs.valid})
    data = DeriveSeed(DeriveSeed(data, set->audio.fingerprint()), set->corpus.Fingerprint());
  return fmt::format("encoder {:08x} {}, layers {}, repeat {}, data {:016x}, copies {}, seed {}",
                     encoder_.source.Fingerprint(), EnumName(encoder_.source.precision),
                     Describe(Candidates()), encoder_.repeat, data, job_.copies,
                     job_.context.options.seed);
}

const EncoderStage::ProbeExamples& EncoderStage::EncodeForProbes(Inputs& inputs) {
  if (inputs.probed) return *inputs.probed;
  const std::vector<int> layers = CandidateLayers();
  ExampleEncoder encoder(encoder_.source, Device(), {layers, {}}, pool_);
  const CopyRecipe& recipe = inputs.recipe.value();
  return inputs.probed.emplace(ProbeExamples{
      layers, encoder.Encode(inputs.train, Sample(job_.train, kProbeTrainSeconds), recipe),
      encoder.Encode(inputs.valid, Sample(job_.valid, kProbeValidSeconds), recipe)});
}

LayerMix EncoderStage::ChooseMix(Inputs& inputs) {
  if (job_.has_layers) return encoder_.mix;
  const std::vector<LayerRange> ranges = Candidates();
  LogInfo("trying the encoder's layers {} on the validation set", Describe(ranges));
  const auto& [layers, train, valid] = EncodeForProbes(inputs);
  const LayerProbe probe(layers, train, valid,
                         {encoder_.repeat, job_.schedule.input.subsample, inputs.tokens.size()});
  std::vector<double> losses(ranges.size());
  pool_.ParallelFor(static_cast<int>(ranges.size()), [&](int i, int) {
    losses[i] = probe.MeasureLoss(probe.Mix(ranges[i].first, ranges[i].last));
  });
  const LayerRange& best = ranges[std::ranges::min_element(losses) - losses.begin()];
  LogInfo("their losses are {:.3f}; keeping {} of the {} blocks, and mixing layers {}",
          fmt::join(losses, ", "), best.last, encoder_.source.config.layers, Describe({&best, 1}));
  return probe.Mix(best.first, best.last);
}

// Moves from `wanted` to the result the copies that the probes learnt from or were judged on. A
// resumed run takes them the same way, as the rounding of the layers changes their mix a little.
std::vector<EncodedExample> EncoderStage::TakeProbed(Inputs& inputs, const LabelledAudio& set,
                                                     std::vector<UtteranceCopy>& wanted) {
  if (job_.has_layers || wanted.front().copy > 0) return {};
  const ProbeExamples& probed = EncodeForProbes(inputs);
  const std::vector<EncodedExample>& known = &set == &inputs.train ? probed.train : probed.valid;
  const size_t first_layer = encoder_.mix.layers.front() - probed.layers.front();
  std::vector<EncodedExample> examples;
  std::erase_if(wanted, [&](UtteranceCopy copy) {
    const auto found =
        std::ranges::find(known, set.corpus.Key(copy.utterance), &EncodedExample::key);
    if (copy.copy > 0 || found == known.end()) return false;
    examples.push_back(
        {found->key, found->labels, {CompressedMatrix(found->Mixed(encoder_.mix, first_layer))}});
    return true;
  });
  return examples;
}

std::vector<EncoderStage::Part> EncoderStage::ListMissingParts(const Inputs& inputs,
                                                               const FeatureCache& cache) const {
  constexpr size_t kInPart = 64;
  std::vector<Part> parts;
  for (const auto& [name, set, copies] :
       {std::tuple("valid", &inputs.valid, 1), std::tuple("train", &inputs.train, job_.copies)}) {
    const size_t size = static_cast<size_t>(copies) * set->corpus.size();
    for (size_t first = 0; first < size; first += kInPart) {
      if (!cache.HasPart(name, first / kInPart))
        parts.push_back({name, set, first / kInPart, first, std::min(first + kInPart, size)});
    }
  }
  return parts;
}

void EncoderStage::WriteParts(Inputs& inputs, std::span<const Part> parts,
                              const FeatureCache& cache) {
  if (parts.empty()) return;
  LogInfo("computing the encoder's features");
  ExampleEncoder encoder(encoder_.source, Device(), encoder_.mix, pool_);
  ProgressBar progress;
  double done = 0;
  for (const Part& part : parts) {
    const size_t size = part.set->corpus.size();
    std::vector<UtteranceCopy> wanted;
    for (size_t i = part.first; i < part.end; ++i)
      wanted.push_back({static_cast<int>(i % size), static_cast<int>(i / size)});
    std::vector<EncodedExample> examples = TakeProbed(inputs, *part.set, wanted);
    std::ranges::move(encoder.Encode(*part.set, wanted, inputs.recipe.value()),
                      std::back_inserter(examples));
    cache.WritePart(part.set_name, part.number, examples, encoder_.repeat);
    progress.Show(++done / static_cast<double>(parts.size()), "computing features");
  }
}

bool EncoderStage::Run(Dictionary& dictionary) {
  const TrainCommandOptions& options = job_.context.options;
  const std::string& work = job_.context.work;
  const int rate = model_.sample_rate();
  const std::optional<PcmFormat> raw = options.input.raw.Format();
  Inputs inputs{ReadSet(job_.train, rate, raw, dictionary, pool_),
                ReadSet(job_.valid, rate, raw, dictionary, pool_), AudioStore(rate, raw),
                TokenList::Read({PathsIn(work).units})};
  if (!options.noise_dir.empty()) inputs.noises.AddNoises(options.noise_dir, options.input.raw);
  inputs.augmenter.emplace(job_.schedule.waveform, std::array{0.9, 1.0, 1.1}, rate,
                           inputs.train.audio.recordings(), inputs.noises.recordings());
  inputs.recipe.emplace(CopyRecipe{*inputs.augmenter, inputs.tokens,
                                   DeriveSeed(options.seed, "copies"), 1 / model_.frame_shift()});

  const std::string signature = Signature(inputs);
  const std::string net = PathsIn(work).model_dir;
  const std::string cache_dir = FeatureCacheIn(work);
  const bool resumes = HoldsCheckpoint(work);
  std::optional<FeatureRecord> record = FeatureRecord::Read(resumes ? net : cache_dir);
  if (record && record->signature != signature) record.reset();
  if (resumes && !record) throw OtherDataError("the checkpoint is of other features");
  if (resumes && FileExists(net + "/final.nnet") &&
      Checkpoint::Read(net + "/checkpoint").settings == job_.schedule.Settings()) {
    encoder_.mix = record.value().mix;
    return false;
  }
  // A whole cache serves any device. A partial one must not be completed with another's rounding.
  if (record && !ListMissingParts(inputs, FeatureCache(cache_dir, *record)).empty() &&
      record->device != Device().Name()) {
    if (resumes) {
      throw Error(
          "the checkpoint was trained on features from the {}, which are no longer cached, but "
          "this run would compute them on the {}; resume with the same --use-gpu and --precision, "
          "or remove {} to train again",
          record->device, Device().Name(), PathInModel(job_.context.model_dir, "work/net"));
    }
    LogInfo("the features cached so far are from the {}, so the {} starts them again",
            record->device, Device().Name());
    record.reset();
  }
  if (!record) record = {signature, Device().Name(), ChooseMix(inputs)};
  encoder_.mix = record->mix;
  const FeatureCache cache(cache_dir, *record);
  WriteParts(inputs, ListMissingParts(inputs, cache), cache);
  cache.WriteIndexes();
  if (!resumes) record->Write(net);
  return true;
}

}  // namespace hearken
