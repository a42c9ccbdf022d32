#include "commands/transcribe-command.h"

#include <algorithm>

#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "base/thread-pool.h"
#include "corpus/corpus-audio.h"
#include "corpus/recording-list.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/media-type.h"
#include "model/lstm/inference-nnet.h"
#include "recognizer/backend-pool.h"
#include "recognizer/result-files.h"
#include "recognizer/transcript-formats.h"

namespace hearken {
namespace {

struct Recording : ListedRecording {
  Transcript transcript = {};
  bool cut_short = false;
  int rate = 0;
};

// One thread's share of the work.
class Worker {
 public:
  Worker(const ModelDirectory& model, Backend& backend, const TranscribeOptions& options,
         const Hotwords* hotwords)
      : model_(model),
        backend_(backend),
        options_(options),
        hotwords_(hotwords),
        reader_(options.input.raw.Format()) {
    Restart();
  }

  // The recordings share the network's batches. If that fails, each is tried by itself.
  void Transcribe(std::span<Recording> group) {
    try {
      for (Recording& recording : group) Add(recording);
      transcriber_->Flush();
    } catch (const Error& error) {
      Restart();
      for (Recording& recording : group) {
        // A pipe cannot be read again.
        const bool is_tried = group.size() == 1 || !IsRegularFile(recording.utterance.audio);
        if (is_tried && recording.failure.empty()) recording.failure = error.what();
        recording.transcript = {};
        if (!is_tried) Transcribe({&recording, 1});
      }
    }
  }

 private:
  void Restart() {
    transcriber_ = std::make_unique<Transcriber>(model_, backend_, options_.decoder, hotwords_);
  }

  void Add(Recording& recording) {
    if (!recording.failure.empty()) return;
    std::optional<int>& channel = recording.utterance.span.channel;
    if (!channel && options_.channel >= 0) channel = options_.channel;
    const auto source = [&, is_open = false]() mutable -> std::vector<float> {
      try {
        if (!std::exchange(is_open, true))
          reader_.Open(recording.utterance, model_.acoustic().sample_rate());
        return reader_.Next();
      } catch (const Error& error) {
        recording.failure = error.what();
        return {};
      }
    };
    transcriber_->Add(source, recording.transcript);
    recording.rate = reader_.file_rate();
    recording.cut_short = reader_.cut_short();
  }

  const ModelDirectory& model_;
  Backend& backend_;
  const TranscribeOptions& options_;
  const Hotwords* hotwords_;
  UtteranceReader reader_;
  std::unique_ptr<Transcriber> transcriber_;
};

class ResultWriter {
 public:
  // Refuses now whatever it may not replace.
  ResultWriter(const TranscribeOptions& options, std::span<const Recording> recordings,
               int model_rate)
      : format_(TranscriptFormat::Of(options.format)),
        folder_(options.output_dir),
        model_rate_(model_rate) {
    ResultGuard guard(options.overwrite);
    if (const FileName name = FileName::ForOutput(options.output);
        name.kind == FileName::Kind::kPath) {
      guard.RequireWritable(joint_path_ = name.text);
    }
    for (const Recording& recording : recordings) {
      if (!PathOf(recording).empty()) guard.RequireWritable(PathOf(recording));
    }
    MakeDirectories(folder_);
    output_ = std::make_unique<Output>(options.output);
  }

  void Write(const Recording& recording) {
    if (!recording.failure.empty()) return Fail(recording, recording.failure);
    if (recording.cut_short) {
      LogWarning("{} is cut short or damaged; using the {:.1f} s that could be read",
                 recording.name(), recording.transcript.duration);
    }
    if (recording.rate < model_rate_ * 3 / 4 && !std::exchange(warned_of_rate_, true)) {
      LogWarning("{} is at {} Hz, but the model was trained at {} Hz; expect more errors",
                 recording.name(), recording.rate, model_rate_);
    }
    if (recording.transcript.partial) {
      LogWarning("{}: some of its speech fits no whole sentence of the graph", recording.name());
    }
    const std::string text = format_.write(recording.utterance.key, recording.transcript);
    if (folder_.empty()) {
      output_->Write(text);
      output_->Flush();
    } else {
      try {
        WriteFile(PathOf(recording), text);
      } catch (const Error& error) {
        return Fail(recording, error.what());
      }
    }
    tally_.Done();
  }

  void Finish() {
    if (tally_.done() == 0 && has_lost_recording_) RemoveStaleResult(joint_path_);
    tally_.Finish(*output_);
    if (tally_.skipped() > 0) {
      throw Error("{} of {} files could not be transcribed; the rest are done", tally_.skipped(),
                  tally_.skipped() + tally_.done());
    }
  }

 private:
  // Empty if it has no file of its own.
  std::string PathOf(const Recording& recording) const {
    const CorpusUtterance& utterance = recording.utterance;
    return folder_.empty() || utterance.key.empty()
               ? ""
               : ResultPath(folder_, utterance.key, format_.extension, utterance.from_wav_scp);
  }

  void Fail(const Recording& recording, std::string_view cause) {
    const std::string prefix = recording.name() + ": ";
    tally_.Skip(recording.name(), cause.starts_with(prefix) ? cause.substr(prefix.size()) : cause);
    RemoveStaleResult(PathOf(recording));
    // A slip among the arguments is no reason to remove an earlier output.
    const CorpusUtterance& utterance = recording.utterance;
    has_lost_recording_ |= utterance.from_wav_scp ||
                           (FileExists(utterance.audio) && HasAudioExtension(utterance.audio));
  }

  const TranscriptFormat& format_;
  std::string folder_;
  std::string joint_path_;
  std::unique_ptr<Output> output_;
  int model_rate_;
  Tally tally_{"file"};
  bool warned_of_rate_ = false;
  bool has_lost_recording_ = false;
};

void CheckCombination(const TranscribeOptions& options, const Options& parsed, size_t files) {
  if (parsed.WasSet("output") && !options.output_dir.empty()) {
    throw UsageError("give only one of --output and --output-dir");
  }
  if (!TranscriptFormat::Of(options.format).holds_many && files > 1 && options.output_dir.empty()) {
    throw UsageError("--format={} holds one recording, and there are {}; give --output-dir",
                     EnumName(options.format), files);
  }
  if (parsed.WasSet("hotword-boost") && options.decoder.hotwords.empty()) {
    throw UsageError("--hotword-boost has no use without --hotwords");
  }
  if (options.overwrite && options.output == "-" && options.output_dir.empty()) {
    throw UsageError("--overwrite has no use without --output or --output-dir");
  }
  options.input.raw.Format();
  if (options.channel < -1) throw UsageError("--channel must be -1 or a channel from 0");
  CheckThreadCount(options.device.num_threads);
  options.decoder.Check();
}

}  // namespace

void TranscribeOptions::Register(Options& options) {
  options.Add("format", &format,
              "text for \"name word...\" lines; ctm or json to add word times and confidences; srt "
              "or vtt for subtitles; textgrid for Praat.");
  options.Add("output", &output, "The file that gets them all.");
  options.Add("output-dir", &output_dir, "Instead, a folder that gets a file for each recording.");
  options.Add("overwrite", &overwrite, kOverwriteOptionHelp);
  input.Register(options);
  options.Add("channel", &channel, "The channel to transcribe, from 0; -1 mixes them all.");
  options.Add("int8", &int8,
              "Round the network to 8 bits as it is loaded, to run faster on the CPU.");
  decoder.Register(options);
  device.Register(options);
}

void RunTranscribeCommand(TranscribeOptions options, const Options& parsed,
                          const std::string& model_dir, const std::vector<std::string>& audio) {
  if (options.device.use_gpu == "yes") {
    if (options.int8) throw UsageError("--int8 runs only on the CPU; give it or --use-gpu=yes");
    RequireGpu();
  }
  std::vector<Recording> recordings;
  for (ListedRecording& listed : ListRecordings(audio, options.input))
    recordings.push_back({std::move(listed)});
  CheckCombination(options, parsed, recordings.size());
  const ModelDirectory model(model_dir, options.int8);
  options.decoder.TakeWeights(model.graph(), parsed);
  options.decoder.times = options.format != FormatId::kText;
  const std::optional<Hotwords> hotwords = ReadHotwords(model.graph(), options.decoder);
  ResultWriter writer(options, recordings, model.acoustic().sample_rate());

  const int files = static_cast<int>(recordings.size());
  auto [pool, backends] = BackendPool(DeviceFor(model.acoustic().network, options.device), files);
  std::vector<Worker> workers;
  workers.reserve(backends.size());
  for (const std::unique_ptr<Backend>& backend : backends)
    workers.emplace_back(model, *backend, options, hotwords ? &*hotwords : nullptr);

  const int groups_at_once = 4 * pool.size();
  const int group_size = std::clamp(files / groups_at_once, 1, 16);
  for (std::span<Recording> rest(recordings); !rest.empty();) {
    const std::span round = rest.first(std::min<size_t>(rest.size(), groups_at_once * group_size));
    const int count = static_cast<int>(round.size());
    pool.ParallelFor((count + group_size - 1) / group_size, [&](int group, int worker) {
      const int first = group * group_size;
      workers[worker].Transcribe(round.subspan(first, std::min(group_size, count - first)));
    });
    for (Recording& recording : round) writer.Write(std::exchange(recording, {}));
    rest = rest.subspan(count);
  }
  writer.Finish();
}

}  // namespace hearken
