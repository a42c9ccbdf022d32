#include "commands/listen-command.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "base/log.h"
#include "base/stop-signals.h"
#include "base/strings.h"
#include "io/output.h"
#include "live/live-source.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

// The last words that fit on a line of the terminal.
std::string FitToLine(Transcript partial) {
  winsize size{};
  const int width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  while (!partial.words.empty() && CountColumns(partial.Text()) >= width)
    partial.words.erase(partial.words.begin());
  return partial.Text();
}

class LiveWriter {
 public:
  explicit LiveWriter(ListenFormat format) : format_(format) {}

  void Write(const LiveResult& result) {
    const Transcript& transcript = result.transcript;
    if (format_ == ListenFormat::kJson) {
      output_.Write(FormatLiveJsonLine(transcript, result.is_final, result.is_endpoint));
    } else {
      if (is_terminal_) ShowStatus(result.is_final ? "" : FitToLine(transcript));
      if (result.is_final && !transcript.words.empty()) output_.Write(transcript.Text() + '\n');
      if (transcript.rejected) LogInfo("what was said fits no phrase of the list");
    }
    output_.Flush();
  }

  void Close() { output_.Close(); }

 private:
  ListenFormat format_;
  bool is_terminal_ = isatty(STDOUT_FILENO) == 1 && isatty(STDERR_FILENO) == 1;
  Output output_{"-"};
};

void CheckCombination(const ListenOptions& options, const Options& parsed,
                      const std::string& source) {
  if (!source.empty() && source != "-") {
    throw UsageError(
        "give - to listen to standard input, or nothing for the microphone; hearken transcribe "
        "reads files such as {}",
        Printable(source));
  }
  if (source == "-" && parsed.WasSet("device")) throw UsageError("--device has no use with -");
  if (parsed.WasSet("rate")) LiveStream::CheckRate(options.rate);
  if (parsed.WasSet("nbest") && options.format != ListenFormat::kJson)
    throw UsageError("--nbest needs --format=json");
  options.live.Check();
  options.device.Check();
}

}  // namespace

void ListenOptions::Register(Options& options) {
  options.Add(
      "format", &format,
      "text prints a line for each utterance, and shows partial results on a terminal; json prints "
      "a line for each partial or final result, with word times and confidences.");
  options.Add("rate", &rate,
              "The sample rate in Hz. Raw samples on standard input need it; for the microphone, 0 "
              "means the model's rate.");
  options.Add("device", &microphone, "The microphone, by its ALSA name, such as plughw:1.");
  live.Register(options);
  search.RegisterLists(options);
  device.Register(options);
  options.Add("language", &language, kAdapterOptionHelp);
  search.RegisterAlternatives(options);
  search.RegisterSearch(options);
}

void RunListenCommand(ListenOptions options, const Options& parsed, const std::string& model_name,
                      const std::string& source) {
  CheckCombination(options, parsed, source);
  options.search.settings.times = options.format == ListenFormat::kJson;
  options.search.Complete(parsed);
  MentionGpu(options.device, parsed);
  const SharedModel model(model_name, options.device, {options.language});
  options.search.settings.frame_shift = model.acoustic().frame_shift();
  const auto search = std::make_shared<const SearchSetup>(model.graph(), options.search);
  EncoderWorker worker(model, options.device.num_threads);

  const std::function<bool()> should_stop = CatchStopSignals();
  const std::unique_ptr<LiveSource> audio =
      ReadAhead(source == "-" ? OpenStandardInput(options.rate)
                              : OpenMicrophone(options.microphone,
                                               options.rate > 0 ? options.rate
                                                                : model.acoustic().sample_rate()));
  if (source != "-") LogInfo("listening; Ctrl-C ends it");
  LiveWriter writer(options.format);
  std::unique_ptr<LiveStream> stream;
  const auto catch_up = [&] {
    while (stream->has_work()) {
      LiveStream::Advance(std::array{stream.get()}, worker);
      while (const std::optional<LiveResult> result = stream->Next()) writer.Write(*result);
    }
  };
  for (bool is_last = false; !is_last;) {
    is_last = should_stop();
    const std::optional<std::vector<float>> samples = audio->Read();
    if (!samples) break;
    if (samples->empty()) continue;
    if (!stream)
      stream = std::make_unique<LiveStream>(model.acoustic(), audio->rate(), options.live, search);
    stream->Accept(*samples);
    catch_up();
  }
  if (stream) {
    stream->Finish();
    catch_up();
  } else if (!should_stop()) {
    throw Error("standard input has no audio");
  }
  writer.Close();
}

}  // namespace hearken
