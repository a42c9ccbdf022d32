#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "corpus/table-columns.h"
#include "io/file-name.h"
#include "io/limits.h"

namespace hearken {
namespace {

using Json = nlohmann::json;

template <typename Visit>
void ForEachObject(const std::string& path, std::string_view text, Visit visit) {
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (Trim(line).empty()) continue;
    const std::string where = fmt::format("{}:{}", path, number);
    WithContext(where, [&] { CheckJsonSize(line); });
    Json object = Json::parse(line, nullptr, false);
    if (!object.is_object()) {
      throw Error("{}: '{}' is not a JSON object; write one whole object on each line", where,
                  Printable(line));
    }
    visit(where, object);
  }
}

// Null if there is no such field.
const Json& Field(const Json& object, const char* name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found != object.end() ? *found : kNull;
}

// Empty unless it is a string or a number.
std::string TextOf(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

std::optional<double> TimeOf(const Json& object, const char* name) {
  return ParseTime(TextOf(Field(object, name)));
}

// It is negative where a cut begins in the middle of the supervision.
double StartOf(const Json& supervision) {
  const std::string text = TextOf(Field(supervision, "start"));
  return text.starts_with('-') ? -ParseTime(text.substr(1)).value_or(0)
                               : ParseTime(text).value_or(0);
}

class JsonManifest {
 public:
  explicit JsonManifest(const ManifestFiles& files) : files_(files) {}

  SpeechCorpus Read(const std::string& path, std::string_view text) && {
    corpus_.layout = "a JSON-lines manifest";
    ForEachObject(path, text, [&](const std::string& where, const Json& object) {
      if (object.contains("audio_filepath")) return AddPlain(where, object);
      if (object.contains("supervisions") || object.contains("tracks"))
        return AddCut(where, object);
      if (object.contains("recording_id") && object.contains("channel"))
        return AddLoneSupervision(where, object);
      if (object.contains("sources") && object.contains("sampling_rate")) {
        throw Error(
            "{} lists lhotse's recordings, which have no words; name its supervisions or cuts",
            path);
      }
      AddPlain(where, object);
    });
    channels_.Apply(corpus_);
    return std::move(corpus_);
  }

 private:
  // As NeMo and WeNet write them.
  void AddPlain(const std::string& where, const Json& object) {
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& [name, value] : object.items()) {
      if (!value.is_string() && !value.is_number()) continue;
      names.push_back(name);
      cells.push_back(TextOf(value));
    }
    const Columns columns = FindColumns(names, cells);
    if (!columns.suffice()) {
      corpus_.LeaveOut("malformed row", where, "it needs 'audio_filepath' and 'text'");
      return;
    }
    WithContext(where, [&] { RequireWholeSpan(names, cells, columns); });
    AddRow(where, cells, columns, files_, channels_, corpus_);
  }

  // The rest is lhotse's. The supervisions of a cut count from the cut's start.
  void AddCut(const std::string& where, const Json& cut) {
    const Json& supervisions = Field(cut, "supervisions");
    if (!supervisions.is_array() || !cut.contains("recording")) {
      corpus_.LeaveOut("malformed row", where,
                       "it is not a cut of one recording; give lhotse's supervisions");
      return;
    }
    if (supervisions.empty())
      corpus_.LeaveOut("missing transcript", where, "the cut has no supervisions");
    for (const Json& supervision : supervisions)
      AddSupervision(where, supervision, Field(cut, "recording"), cut);
  }

  void AddLoneSupervision(const std::string& where, const Json& supervision) {
    if (!std::exchange(has_recordings_, true)) {
      ForEachObject("lhotse's recordings", WithContext(where, files_.read_recordings),
                    [&](const std::string&, Json& recording) {
                      const std::string id = TextOf(Field(recording, "id"));
                      recordings_[id] = std::move(recording);
                    });
    }
    AddSupervision(where, supervision, recordings_[TextOf(Field(supervision, "recording_id"))], {});
  }

  void AddSupervision(const std::string& where, const Json& supervision, const Json& recording,
                      const Json& cut) {
    corpus_.layout = "a lhotse manifest";
    CorpusUtterance utterance;
    utterance.where = where;
    utterance.key = TextOf(Field(supervision, "id"));
    utterance.raw_text = TextOf(Field(supervision, "text"));
    utterance.speaker = TextOf(Field(supervision, "speaker"));
    const auto fail = [&](const char* kind, std::string detail) {
      corpus_.LeaveOut(kind, where, std::move(detail)).key = utterance.key;
    };
    for (const Json& transform : Field(recording, "transforms")) {
      const std::string name = TextOf(Field(transform, "name"));
      if (name == "Resample") continue;
      corpus_
          .LeaveOut("augmented copy", where,
                    fmt::format("lhotse's {} is not applied", Printable(name)))
          .is_failure = false;
      return;
    }
    try {
      const double start = TimeOf(cut, "start").value_or(0) + StartOf(supervision);
      if (start < 0) throw Error("it starts before its recording");
      utterance.span = MakeSpan(start, start + TimeOf(supervision, "duration").value_or(0));
    } catch (const Error& error) {
      return fail("bad times", error.what());
    }
    const Json& source = FindSource(recording, Field(supervision, "channel"), utterance.span);
    const std::string name = TextOf(Field(source, "source"));
    if (TextOf(Field(source, "type")) == "command") {
      utterance.audio = name + " |";
      utterance.from_wav_scp = true;
      WithContext(where, [&] { RequireAllowedInScript({FileName::Kind::kCommand, name, {}}); });
      if (!files_.allow_commands) RefuseCommand(where, name);
    } else if (utterance.audio = files_.find_audio(name); utterance.audio.empty()) {
      return fail("missing audio", name.empty()
                                       ? "no recording has its id and channel"
                                       : fmt::format("found no file '{}'", Printable(name)));
    }
    corpus_.utterances.push_back(std::move(utterance));
  }

  // A recording's channels may lie in several files. A list of channels stands for all of a file's.
  static const Json& FindSource(const Json& recording, const Json& channel, AudioSpan& span) {
    const Json& wanted = channel.is_array() && !channel.empty() ? channel[0] : channel;
    for (const Json& source : Field(recording, "sources")) {
      const Json& channels = Field(source, "channels");
      const auto same = [&](const Json& own) { return TextOf(own) == TextOf(wanted); };
      const auto found = std::find_if(channels.begin(), channels.end(), same);
      if (found == channels.end() && !wanted.is_null()) continue;
      if (found != channels.end() && channels.size() > 1 && channel.size() == 1) {
        span.channel = static_cast<int>(std::distance(channels.begin(), found));
      }
      return source;
    }
    return Field(recording, "");
  }

  const ManifestFiles& files_;
  ChannelColumn channels_;
  SpeechCorpus corpus_;
  bool has_recordings_ = false;
  std::map<std::string, Json> recordings_;
};

}  // namespace

SpeechCorpus ParseJsonLines(const std::string& path, std::string_view text,
                            const ManifestFiles& files) {
  return JsonManifest(files).Read(path, text);
}

}  // namespace hearken
