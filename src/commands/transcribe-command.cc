#include "commands/transcribe-command.h"

#include <algorithm>

#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "commands/result-files.h"
#include "corpus/corpus-audio.h"
#include "corpus/recording-list.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/media-type.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/batch-recognizer.h"
#include "recognizer/transcript-formats.h"

namespace hearken {
namespace {

class ResultWriter {
 public:
  // Refuses now whatever it may not replace.
  ResultWriter(const TranscribeOptions& options, std::span<const ListedRecording> recordings,
               int model_rate)
      : format_(TranscriptFormat::Of(options.format)),
        folder_(options.output_dir),
        model_rate_(model_rate) {
    ResultGuard guard(options.overwrite);
    if (const FileName name = FileName::ForOutput(options.output);
        name.kind == FileName::Kind::kPath) {
      guard.RequireWritable(joint_path_ = name.text);
    }
    for (const ListedRecording& recording : recordings) {
      if (!PathOf(recording).empty()) guard.RequireWritable(PathOf(recording));
    }
    MakeDirectories(folder_);
    output_ = std::make_unique<Output>(options.output);
  }

  void Write(const ListedRecording& recording, const Recognition& result) {
    if (!result.failure.empty()) return Fail(recording, result.failure);
    if (result.cut_short) {
      LogWarning("{} is cut short or damaged; using the {:.1f} s that could be read",
                 recording.name(), result.transcript.duration);
    }
    if (result.file_rate < model_rate_ * 3 / 4 && !std::exchange(warned_of_rate_, true)) {
      LogWarning("{} is at {} Hz, but the model was trained at {} Hz; expect more errors",
                 recording.name(), result.file_rate, model_rate_);
    }
    if (result.transcript.partial) {
      LogWarning("{}: some of its speech fits no whole sentence of the graph", recording.name());
    }
    if (result.transcript.rejected) rejected_.push_back(recording.name());
    const std::string text = format_.write(recording.utterance.key, result.transcript);
    if (folder_.empty()) {
      ShowStatus("");  // The text may go to the same terminal.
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
    if (!rejected_.empty()) {
      LogInfo(
          "speech that fits no sentence of the graph was rejected in {} of the files: {}; a higher "
          "--reject-threshold accepts more",
          rejected_.size(), NameSome({rejected_.begin(), rejected_.end()}));
    }
    tally_.Finish(*output_);
    if (tally_.skipped() > 0) {
      throw Error("{} of {} files could not be transcribed; the rest are done", tally_.skipped(),
                  tally_.skipped() + tally_.done());
    }
  }

 private:
  // Empty if it has no file of its own.
  std::string PathOf(const ListedRecording& recording) const {
    const CorpusUtterance& utterance = recording.utterance;
    return folder_.empty() || utterance.key.empty()
               ? ""
               : ResultPath(folder_, utterance.key, format_.extension, utterance.from_wav_scp);
  }

  void Fail(const ListedRecording& recording, std::string_view cause) {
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
  std::vector<std::string> rejected_;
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
  if (options.overwrite && options.output == "-" && options.output_dir.empty()) {
    throw UsageError("--overwrite has no use without --output or --output-dir");
  }
  options.input.raw.Format();
  if (options.channel < -1) throw UsageError("--channel must be -1 or a channel from 0");
}

}  // namespace

void TranscribeOptions::Register(Options& options) {
  options.Add("format", &format,
              "text for \"name word...\" lines; ctm or json to add word times and confidences; srt "
              "or vtt for subtitles; textgrid for Praat.");
  options.Add("output", &output,
              "The file for the transcripts of all the recordings; - is standard output.");
  options.Add("output-dir", &output_dir,
              "Write a file for each recording into this folder, in place of --output.");
  search.RegisterLists(options);
  device.Register(options);
  options.Add("language", &language, kAdapterOptionHelp);
  options.Add("channel", &channel, "The channel to transcribe, from 0; -1 mixes them all.");
  options.Add("overwrite", &overwrite, kOverwriteOptionHelp);
  input.Register(options);
  search.RegisterSearch(options);
}

void RunTranscribeCommand(TranscribeOptions options, const Options& parsed,
                          const std::string& model_dir, const std::vector<std::string>& audio) {
  options.device.Check();
  MentionGpu(options.device, parsed);
  const std::vector<ListedRecording> recordings = ListRecordings(audio, options.input);
  CheckCombination(options, parsed, recordings.size());
  options.search.settings.times = options.format != FormatId::kText;
  options.search.Complete(parsed);
  const ModelDirectory model(model_dir, options.device, {options.language});
  const SearchSetup search(model.graph(), options.search);
  ResultWriter writer(options, recordings, model.acoustic().sample_rate());

  std::vector<CorpusUtterance> readable;
  for (const ListedRecording& recording : recordings) {
    if (!recording.failure.empty()) continue;
    std::optional<int>& channel = readable.emplace_back(recording.utterance).span.channel;
    if (!channel && options.channel >= 0) channel = options.channel;
  }
  auto next = recordings.begin();
  const auto write_unreadable = [&] {
    for (; next != recordings.end() && !next->failure.empty(); ++next)
      writer.Write(*next, {{}, next->failure});
  };
  BatchRecognizer recognizer(model.acoustic(), model.backend(),
                             {.device = options.device,
                              .raw = options.input.raw.Format(),
                              .graph = &search.graph(),
                              .decoder = search.settings(),
                              .hotwords = search.hotwords(),
                              .shows_progress = true},
                             readable.size());
  write_unreadable();
  recognizer.Run(readable, {.deliver = [&](size_t, const Recognition& result) {
                   writer.Write(*next++, result);
                   write_unreadable();
                 }});
  writer.Finish();
}

}  // namespace hearken
