#include "server/transcription.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "audio/audio-file.h"
#include "audio/mono-stream.h"
#include "base/strings.h"
#include "recognizer/transcript-formats.h"
#include "server/json.h"
#include "text/language.h"

namespace hearken {
namespace {

enum class ResponseFormat { kJson, kVerboseJson, kText, kSrt, kVtt };
constexpr std::string_view EnumNames(ResponseFormat) { return "json verbose_json text srt vtt"; }
enum class Granularity { kWord, kSegment };
constexpr std::string_view EnumNames(Granularity) { return "word segment"; }

struct TranscriptionRequest {
  std::optional<std::string> audio = {};
  ResponseFormat format = ResponseFormat::kJson;
  std::set<Granularity> granularities = {};
  std::vector<std::string> hotwords = {};
  std::set<std::string> ignored = {};  // The fields that this model has no use for.
};

// A prompt is often a list of names. If it is running text, a clause is favoured only as a whole.
void AddPrompt(std::string prompt, const ServerOptions& limits,
               std::vector<std::string>& hotwords) {
  limits.RequireFewPhrases(0, prompt.size());
  for (size_t i = 0; i < prompt.size(); ++i) {
    const bool ends_word = i + 1 == prompt.size() || IsSpace(prompt[i + 1]);
    const char c = prompt[i];
    if (c == ',' || c == ';' || c == ':' || c == '\r' ||
        (ends_word && (c == '.' || c == '?' || c == '!')))
      prompt[i] = '\n';
  }
  for (const std::string_view clause : Split(prompt, '\n')) {
    if (!Trim(clause).empty()) hotwords.emplace_back(Trim(clause));
  }
}

TranscriptionRequest ParseRequest(const ServerRequest& request, const ServerContext& server) {
  const std::string& language = server.model.graph().settings().language;
  TranscriptionRequest wanted;
  for (auto& [name, value] : ParseForm(request.Header("content-type"), request.body)) {
    if (name.ends_with("[]")) name.resize(name.size() - 2);
    if (name == "file") {
      if (wanted.audio) throw Error("send one file in each request");
      wanted.audio = value;
    } else if (name == "model" || value.empty()) {
      continue;  // The server has one model, whatever it is called.
    } else if (name == "response_format") {
      wanted.format = ParseEnum<ResponseFormat>(value, name);
    } else if (name == "timestamp_granularities") {
      wanted.granularities.insert(ParseEnum<Granularity>(value, name));
    } else if (name == "prompt" || name == "keywords") {
      AddPrompt(std::string(value), server.options, wanted.hotwords);
      server.options.RequireFewPhrases(wanted.hotwords.size(), 0);
    } else if (name == "language" && !language.empty()) {
      if (!IsSameLanguage(value.substr(0, 100), language))
        throw Error("the model's language is {}, not {}", language, Printable(value));
    } else if (name == "language" || name == "languages" || name == "temperature" ||
               name == "chunking_strategy") {
      wanted.ignored.insert(name);
    } else if (name == "stream") {
      if (AsciiLower(value) != "false")
        throw Error("stream must be false; live results come from the WebSocket at /");
    } else {
      throw Error("the field '{}' is not supported", Printable(name));
    }
  }
  if (!wanted.granularities.empty() && wanted.format != ResponseFormat::kVerboseJson)
    throw Error("timestamp_granularities needs the response_format verbose_json");
  if (wanted.granularities.empty()) wanted.granularities.insert(Granularity::kSegment);
  return wanted;
}

// The reader's remedy for raw samples is an option that a client does not have.
std::unique_ptr<AudioFile> OpenUpload(std::string bytes) {
  try {
    return std::make_unique<AudioFile>(Input::FromBytes(std::move(bytes), "the file"),
                                       AudioAccess());
  } catch (const Error& error) {
    if (std::strstr(error.what(), "--raw-rate") == nullptr) throw;
    throw Error("it is in no known format of audio or video; raw samples need a WAV header");
  }
}

double CompressionRatio(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> packed(size);
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return static_cast<double>(text.size()) / static_cast<double>(size);
}

// They are the cues of the subtitles. Clients require all of Whisper's fields.
Json ListSegments(const Transcript& transcript) {
  Json list = Json::array();
  for (const Cue& cue : MakeCues(transcript)) {
    Transcript part;
    part.words.assign(cue.words.begin(), cue.words.end());
    double log_confidence = 0;
    for (const Transcript::Word& word : cue.words)
      log_confidence += std::log(std::max(word.confidence, 1e-6));
    list.push_back(
        {{"id", list.size()},
         {"seek", 0},
         {"start", Thousandths(cue.start)},
         {"end", Thousandths(cue.end)},
         {"text", part.Text()},
         {"tokens", Json::array()},
         {"temperature", 0.0},
         {"avg_logprob", Thousandths(log_confidence / static_cast<double>(cue.words.size()))},
         {"compression_ratio", Thousandths(CompressionRatio(part.Text()))},
         {"no_speech_prob", 0.0}});
  }
  return list;
}

Json Describe(const Transcript& transcript, const TranscriptionRequest& wanted) {
  Json json{{"text", transcript.Text()}};
  if (wanted.format == ResponseFormat::kJson) return json;
  json["task"] = "transcribe";
  json["language"] = transcript.language.empty() ? "und" : transcript.language;
  json["duration"] = Thousandths(transcript.duration);
  if (wanted.granularities.contains(Granularity::kSegment))
    json["segments"] = ListSegments(transcript);
  if (!wanted.granularities.contains(Granularity::kWord)) return json;
  Json& words = json["words"] = Json::array();
  for (const Transcript::Word& word : transcript.words) {
    words.push_back({{"word", word.text},
                     {"start", Thousandths(word.start)},
                     {"end", Thousandths(word.end)},
                     {"probability", Thousandths(word.confidence)}});
  }
  return json;
}

ServerResponse Respond(const Transcript& transcript, const TranscriptionRequest& wanted) {
  constexpr const char* kTextType = "text/plain; charset=utf-8";
  switch (wanted.format) {
    case ResponseFormat::kText:
      return {200, kTextType, transcript.Text() + '\n'};
    case ResponseFormat::kSrt:
      return {200, kTextType, TranscriptFormat::Of(FormatId::kSrt).write("", transcript)};
    case ResponseFormat::kVtt:
      return {200, "text/vtt; charset=utf-8",
              TranscriptFormat::Of(FormatId::kVtt).write("", transcript)};
    default:
      return {200, kJsonType, ToText(Describe(transcript, wanted)) + '\n'};
  }
}

}  // namespace

ServerResponse Transcribe(ServerRequest request, ServerContext& server, EncoderWorker& worker,
                          const std::atomic<bool>& is_cancelled) {
  TranscriptionRequest wanted = ParseRequest(request, server);
  std::string().swap(request.body);
  if (!wanted.audio) throw Error("the form has no field named file");
  // Its size would have no limit.
  if (wanted.audio->starts_with("\x1F\x8B"))
    throw Error("the file is gzipped; send the audio itself");
  std::shared_ptr<const SearchSetup> search = server.search;
  if (!wanted.hotwords.empty()) {
    SearchRequest own = server.request;
    own.AddHotwords(fmt::format("{}", fmt::join(wanted.hotwords, "\n")));
    own.skips_unknown = true;
    search = std::make_shared<SearchSetup>(server.model.graph(), own);
  }

  bool is_cut_short = false;
  Transcript transcript = WithContext("the file", [&] {
    const int rate = server.model.acoustic().sample_rate();
    const double longest = server.options.max_duration;
    const std::unique_ptr<AudioFile> file = OpenUpload(std::move(*wanted.audio));
    MonoStream audio(file->reader(), {}, rate);
    double seconds = 0;
    bool is_reading = false;
    const auto read = [&](bool& were_rounded) {
      is_reading = true;
      if (is_cancelled) throw HttpError(499, "the client has gone");
      std::vector<float> samples = audio.Read();
      seconds += static_cast<double>(samples.size()) / rate;
      if (std::max(seconds, audio.expected_seconds() - 1) > longest)
        throw HttpError(413, "it is longer than {} s (--max-duration); send it in parts", longest);
      were_rounded = audio.is_rounded();
      is_cut_short = audio.cut_short();
      is_reading = false;
      return samples;
    };
    try {
      return worker.Transcribe(read, search->Open().get());
    } catch (const Error& error) {
      if (is_reading) throw;
      throw HttpError(500, "{}", error.what());  // The client's audio is not at fault.
    }
  });
  transcript.language = search->graph().settings().language;
  server.metrics.upload_audio += transcript.duration;

  ServerResponse response = Respond(transcript, wanted);
  if (!wanted.ignored.empty())
    response.headers.emplace_back("X-Hearken-Ignored",
                                  fmt::format("{}", fmt::join(wanted.ignored, ", ")));
  if (!search->skipped().empty())
    response.headers.emplace_back("X-Hearken-Skipped-Hotwords",
                                  std::to_string(search->skipped().size()));
  if (is_cut_short)
    response.headers.emplace_back("X-Hearken-Warning", "the file is cut short or damaged");
  return response;
}

}  // namespace hearken
