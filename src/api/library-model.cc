#include "api/library-model.h"

#include <algorithm>

#include "align/utterance-aligner.h"
#include "base/counted.h"
#include "base/log.h"
#include "base/thread-pool.h"
#include "corpus/corpus-audio.h"
#include "matrix/probe/driver.h"
#include "text/unicode.h"

namespace hearken {
namespace {

template <typename Sample>
SampleSource ReadSamples(std::span<const Sample> samples, float scale, int from_rate, int to_rate) {
  return [=, resampler = StreamResampler(from_rate, to_rate),
          ended = false](bool& were_rounded) mutable {
    constexpr size_t kBlock = 1 << 15;
    std::vector<float> converted;
    while (converted.empty() && !ended) {
      std::vector<float> block(std::min(kBlock, samples.size()));
      for (size_t i = 0; i < block.size(); ++i) block[i] = scale * samples[i];
      samples = samples.subspan(block.size());
      were_rounded = were_rounded && std::ranges::all_of(block, IsWhole);
      ended = block.empty();
      converted = resampler.Convert(block);
    }
    return converted;
  };
}

}  // namespace

void ParseSearchOptions(const OptionList& given, Options& options, SearchRequest& request) {
  std::string hotwords;
  std::string phrases;
  request.RegisterLists(options);
  request.RegisterSearch(options);
  if (request.may_change) request.RegisterAlternatives(options);
  options.Add("hotword-list", &hotwords, "");
  options.Add("phrase-list", &phrases, "");
  for (const std::string& setting : given) options.Set(setting);
  for (const auto& [file, text] :
       {std::pair("hotwords", "hotword-list"), std::pair("phrases", "phrase-list")}) {
    if (options.WasSet(file) && options.WasSet(text))
      throw UsageError("give only one of --{} and --{}", file, text);
  }
  if (options.WasSet("hotword-list")) request.SetHotwords(std::move(hotwords));
  if (options.WasSet("phrase-list")) request.SetPhrases(std::move(phrases));
  request.settings.times = true;
  request.Complete(options);
}

void RequireUse(const Options& parsed, const SearchSetup& setup) {
  if (parsed.WasSet("hotword-boost") && setup.hotwords() == nullptr)
    throw UsageError("--hotword-boost has no use without hotwords");
  if (parsed.WasSet("reject-threshold") && !setup.graph().IsClosed())
    throw UsageError("--reject-threshold has no use without phrases or a grammar");
}

void LibraryModel::FileOptions::Register(Options& options) {
  raw.Register(options);
  options.Add("channel", &channel, "");
}

void LibraryModel::FileOptions::Check() const {
  raw.Format();
  if (channel < -1) throw UsageError("--channel must be -1 or a channel from 0");
}

void LibraryModel::Unload::operator()(const SharedModel* model) const {
  const HostContextScope context;
  delete model;
}

LibraryModel::LibraryModel(const std::string& name, const OptionList& given, bool may_change) {
  BackendOptions device{.num_threads = 1};
  AdapterChoice adapter;
  Options options;
  device.Register(options);
  options.Add("language", &adapter.language, "");
  file_.Register(options);
  if (may_change) live_.Register(options);
  request_.may_change = may_change;
  ParseSearchOptions(given, options, request_);
  file_.Check();
  live_.Check();
  device.Check();
  if (device.precision && NeedsGpu(*device.precision) && device.use_gpu == UseGpu::kNo) {
    throw UsageError(
        "--precision={} needs a GPU; give --use-gpu=yes, or choose fp32, int16 or int8",
        EnumName(*device.precision));
  }
  threads_ = device.num_threads;
  // Each worker has threads of its own.
  if (device.max_memory.empty()) device.num_threads = 1;
  model_.reset(new SharedModel(name, device, adapter));
  request_.settings.frame_shift = model_->acoustic().frame_shift();
  setup_ = std::make_shared<SearchSetup>(model_->graph(), request_);
}

std::shared_ptr<const SearchSetup> LibraryModel::SetUp(const OptionList& given, Options& options,
                                                       SearchRequest& request) const {
  request = request_;
  if (given.empty()) return setup_;
  ParseSearchOptions(given, options, request);
  return std::make_shared<SearchSetup>(model_->graph(), request);
}

SampleSource LibraryModel::Open(const Recording& recording, const FileOptions& file) const {
  file.Check();
  if (const auto* samples = std::get_if<std::span<const float>>(&recording.source))
    return ReadSamples(*samples, 32768, recording.rate, sample_rate());
  if (const auto* samples = std::get_if<std::span<const int16_t>>(&recording.source))
    return ReadSamples(*samples, 1, recording.rate, sample_rate());
  CorpusUtterance utterance;
  utterance.audio = std::get<std::string>(recording.source);
  if (file.channel >= 0) utterance.span.channel = file.channel;
  const auto reader = std::make_shared<UtteranceReader>(file.raw.Format());
  reader->Open(utterance, sample_rate());
  return [reader, path = utterance.audio](bool& were_rounded) {
    std::vector<float> samples = reader->Next();
    were_rounded = reader->is_rounded();
    if (samples.empty() && reader->cut_short())
      LogWarning("{} is cut short or damaged; using what could be read", path);
    return samples;
  };
}

Transcript LibraryModel::Transcribe(const Recording& recording, const OptionList& given) {
  FileOptions file = file_;
  Options options;
  if (std::holds_alternative<std::string>(recording.source)) file.Register(options);
  SearchRequest request;
  const std::shared_ptr<const SearchSetup> setup = SetUp(given, options, request);
  if (!given.empty()) RequireUse(options, *setup);
  const SampleSource source = Open(recording, file);
  Transcript transcript;
  workers_.Use(
      [&](EncoderWorker& worker) { transcript = worker.Transcribe(source, setup->Open().get()); },
      *model_, threads_);
  transcript.language = setup->graph().settings().language;
  return transcript;
}

Transcript LibraryModel::Align(const Recording& recording, const std::string& text,
                               const OptionList& given) {
  FileOptions file = file_;
  TextRules rules;
  std::string lexicon;
  bool as_typed = false;
  Options options;
  if (std::holds_alternative<std::string>(recording.source)) file.Register(options);
  rules.Register(options);
  options.Add("lexicon", &lexicon, "");
  options.Add("as-typed", &as_typed, "");
  for (const std::string& setting : given) options.Set(setting);
  rules.Check();
  rules = rules.Over(UtteranceAligner::RulesOf(*model_), options);

  if (AsValidUtf8(text) != text) throw Error("the text to align is not UTF-8");
  CorpusUtterance utterance;
  utterance.raw_text = text;
  utterance.text = rules.Apply(text);
  if (utterance.text.empty()) throw Error("the text to align has no words");
  const UtteranceAligner aligner(*model_, rules, lexicon, as_typed);
  const SampleSource source = Open(recording, file);
  FrameCosts costs(model_->tokens().size());
  double duration = 0;
  const auto add = [&](const ScoreChunk& chunk) { UtteranceAligner::AddScores(chunk, costs); };
  workers_.Use(
      [&](EncoderWorker& worker) { duration = worker.Transcribe(source, nullptr, add).duration; },
      *model_, threads_);
  AlignedUtterance aligned = aligner.Align(utterance, duration, std::move(costs));
  if (aligned.unsaid_words > 0)
    LogWarning("{} of {} could not be found in the audio", aligned.unsaid_words,
               Counted(aligned.words, "word"));
  return std::move(aligned.transcript);
}

std::unique_ptr<LiveStream> LibraryModel::OpenStream(int rate, const OptionList& given,
                                                     SearchRequest& request) const {
  LiveOptions live = live_;
  Options options;
  live.Register(options);
  std::shared_ptr<const SearchSetup> setup = SetUp(given, options, request);
  live.Check();
  return std::make_unique<LiveStream>(model_->acoustic(), rate, live, std::move(setup));
}

void LibraryModel::ChangeSearch(LiveStream& stream, const OptionList& given,
                                SearchRequest& request) const {
  SearchRequest changed = request;
  Options options;
  ParseSearchOptions(given, options, changed);
  stream.SetSearch(std::make_shared<SearchSetup>(model_->graph(), changed));
  request = std::move(changed);
}

void LibraryModel::CatchUp(std::span<LiveStream* const> streams) {
  if (std::ranges::none_of(streams, &LiveStream::has_work)) return;
  workers_.Use([&](EncoderWorker& worker) { LiveStream::CatchUp(streams, worker); }, *model_,
               threads_);
}

}  // namespace hearken
