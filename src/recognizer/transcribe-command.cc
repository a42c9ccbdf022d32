#include "recognizer/transcribe-command.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "audio/audio-stream.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "base/thread-pool.h"
#include "corpus/layouts.h"
#include "io/files.h"
#include "net/quantized-model.h"
#include "recognizer/backend-pool.h"
#include "recognizer/transcript-formats.h"

namespace hearken {
namespace {

struct Recording {
  std::string path;
  std::string key = {};
  std::string failure = {};
  Transcript transcript = {};
  bool cut_short = false;
  int rate = 0;
};

// Links to folders are followed, but not round a loop.
void ListFolder(const std::string& folder, std::vector<std::string> parents,
                std::vector<Recording>& recordings) {
  const auto is_this = [&](const std::string& parent) { return IsSameFile(parent, folder); };
  if (std::ranges::any_of(parents, is_this)) return;
  parents.push_back(folder);
  try {
    for (const std::string& name : ListDirectory(folder)) {
      const std::string path = std::filesystem::path(folder) / name;
      if (name.starts_with('.')) continue;
      if (IsDirectory(path)) {
        ListFolder(path, parents, recordings);
      } else if (HasAudioExtension(path)) {
        recordings.push_back({path});
      }
    }
  } catch (const Error& error) {
    recordings.push_back({.path = folder, .failure = error.what()});
  }
}

// A key is the file's stem, or, where files share a stem, its path.
void ChooseKeys(std::vector<Recording>& recordings) {
  const auto as_field = [](std::string key) {
    std::ranges::replace_if(key, IsSpace, '_');
    return key;
  };
  std::map<std::string, int> stems;
  for (Recording& recording : recordings) {
    recording.key = recording.path == "-" ? "stdin" : std::filesystem::path(recording.path).stem();
    ++stems[as_field(recording.key)];
  }
  std::set<std::string> taken;
  for (Recording& recording : recordings) {
    std::string& key = recording.key;
    if (stems[as_field(key)] > 1) {
      key = recording.path.substr(
          std::min(recording.path.find_first_not_of("./"), recording.path.size()));
      std::ranges::replace(key, '/', '_');
    }
    if (!taken.insert(as_field(key)).second && recording.failure.empty()) {
      recording.failure = fmt::format("an earlier file has its key, {}; give each file once", key);
    }
  }
}

std::vector<Recording> ListRecordings(const std::vector<std::string>& names) {
  std::vector<Recording> recordings;
  for (const std::string& name : names) {
    if (name == "-" || !IsDirectory(name)) {
      recordings.push_back({name});
      continue;
    }
    const size_t before = recordings.size();
    ListFolder(name, {}, recordings);
    if (recordings.size() == before) {
      recordings.push_back({.path = name, .failure = "it holds no .wav, .flac, .mp3 or the like"});
    }
  }
  ChooseKeys(recordings);
  return recordings;
}

// A file that cannot be read gets a failure; any other error ends the run.
void TranscribeGroup(std::span<Recording> group, int rate, int channel, Transcriber& transcriber) {
  for (Recording& recording : group) {
    if (!recording.failure.empty()) continue;
    std::optional<AudioStream> stream;
    const auto source = [&]() -> std::vector<float> {
      try {
        if (!stream) stream.emplace(recording.path, rate, channel);
        std::vector<float> samples = stream->Read();
        recording.rate = stream->file_rate();
        recording.cut_short = stream->cut_short();
        return samples;
      } catch (const Error& error) {
        recording.failure = error.what();
        return {};
      }
    };
    transcriber.Add(source, recording.transcript);
  }
  transcriber.Flush();
}

class ResultWriter {
 public:
  ResultWriter(const TranscribeOptions& options, int model_rate)
      : format_(TranscriptFormat::Named(options.format)),
        folder_(options.output_dir),
        output_(options.output),
        model_rate_(model_rate) {
    MakeDirectories(folder_);
  }

  void Write(const Recording& recording) {
    if (!recording.failure.empty()) return tally_.Skip(recording.path, recording.failure);
    if (recording.cut_short) {
      LogWarning("{} is cut short or damaged; only its first {:.1f} s were read", recording.path,
                 recording.transcript.duration);
    }
    if (recording.rate < model_rate_ * 3 / 4 && !std::exchange(warned_of_rate_, true)) {
      LogWarning("{} is at {} Hz, but the model was trained at {} Hz; expect more errors",
                 recording.path, recording.rate, model_rate_);
    }
    if (recording.transcript.partial) {
      LogWarning("{}: some of its speech fits no whole sentence of the graph", recording.path);
    }
    const std::string text = format_.write(recording.key, recording.transcript);
    if (folder_.empty()) {
      output_.Write(text);
      output_.Flush();
    } else {
      WriteFile(fmt::format("{}/{}{}", folder_, recording.key, format_.extension), text);
    }
    tally_.Done();
  }

  void Finish() {
    tally_.Finish(output_);
    if (tally_.skipped() > 0) {
      throw Error("{} of {} files could not be read; the rest are done", tally_.skipped(),
                  tally_.skipped() + tally_.done());
    }
  }

 private:
  const TranscriptFormat& format_;
  std::string folder_;
  Output output_;
  int model_rate_;
  Tally tally_{"file"};
  bool warned_of_rate_ = false;
};

void CheckCombination(const TranscribeOptions& options, const Options& parsed, size_t files) {
  if (parsed.WasSet("output") && !options.output_dir.empty()) {
    throw UsageError("give only one of --output and --output-dir");
  }
  if (!TranscriptFormat::Named(options.format).holds_many && files > 1 &&
      options.output_dir.empty()) {
    throw UsageError("--format={} holds one recording, and there are {}; give --output-dir",
                     options.format, files);
  }
  if (parsed.WasSet("hotword-boost") && options.decoder.hotwords.empty()) {
    throw UsageError("--hotword-boost has no use without --hotwords");
  }
  if (options.channel < -1) throw UsageError("--channel must be -1 or a channel from 0");
  CheckThreadCount(options.device.num_threads);
  options.decoder.Check();
}

// A .txt beside a recording is the transcript that hearken train and align read.
void SpareTranscripts(const TranscribeOptions& options, std::span<const Recording> recordings) {
  if (options.output_dir.empty() || TranscriptFormat::Named(options.format).name != "text") return;
  for (const Recording& recording : recordings) {
    const std::string beside = std::filesystem::path(recording.path).replace_extension(".txt");
    if (IsSameFile(beside, fmt::format("{}/{}.txt", options.output_dir, recording.key))) {
      throw UsageError("this would replace the transcript {}; give another --output-dir", beside);
    }
  }
}

}  // namespace

void TranscribeOptions::Register(Options& options) {
  options.Add("format", &format,
              "text for \"name word...\" lines; ctm or json to add word times and confidences; srt "
              "or vtt for subtitles; textgrid for Praat.");
  options.Add("output", &output, "The file that gets them all.");
  options.Add("output-dir", &output_dir, "Instead, a folder that gets a file for each recording.");
  options.Add("channel", &channel, "The channel to hear, from 0; -1 mixes them all.");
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
  std::vector<Recording> recordings = ListRecordings(audio);
  CheckCombination(options, parsed, recordings.size());
  SpareTranscripts(options, recordings);
  const ModelDirectory model(model_dir, options.int8);
  options.decoder.TakeWeights(model.graph().settings(), parsed);
  options.decoder.times = TranscriptFormat::Named(options.format).name != "text";
  const std::optional<Hotwords> hotwords = ReadHotwords(model.graph(), options.decoder);
  const int rate = model.acoustic().sample_rate();
  ResultWriter writer(options, rate);

  const int files = static_cast<int>(recordings.size());
  auto [pool, backends] = BackendPool(DeviceFor(model.acoustic().network, options.device), files);
  std::vector<std::unique_ptr<Transcriber>> transcribers;
  transcribers.reserve(backends.size());
  for (const std::unique_ptr<Backend>& backend : backends) {
    transcribers.push_back(std::make_unique<Transcriber>(model, *backend, options.decoder,
                                                         hotwords ? &*hotwords : nullptr));
  }

  const int groups_at_once = 4 * pool.size();
  const int group_size = std::clamp(files / groups_at_once, 1, 16);
  for (std::span<Recording> rest(recordings); !rest.empty();) {
    const std::span round = rest.first(std::min<size_t>(rest.size(), groups_at_once * group_size));
    const int count = static_cast<int>(round.size());
    pool.ParallelFor((count + group_size - 1) / group_size, [&](int group, int worker) {
      const int first = group * group_size;
      TranscribeGroup(round.subspan(first, std::min(group_size, count - first)), rate,
                      options.channel, *transcribers[worker]);
    });
    for (Recording& recording : round) writer.Write(std::exchange(recording, {}));
    rest = rest.subspan(count);
  }
  writer.Finish();
}

}  // namespace hearken
