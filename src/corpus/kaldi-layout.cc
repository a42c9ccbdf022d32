#include <algorithm>
#include <span>
#include <utility>

#include "base/strings.h"
#include "corpus/layouts.h"
#include "corpus/table-columns.h"
#include "datadir/data-dir.h"
#include "io/file-name.h"
#include "io/files.h"
#include "table/segment-line.h"

namespace hearken {
namespace {

// Returns the key of the recording.
std::string_view ApplySegment(const DataFile::Line& line, AudioSpan& span) {
  // A corpus may have been typed, so its times are read as those of a manifest are.
  const SegmentLine segment = SegmentLine::Parse(
      line.value, [](std::string_view time) { return ParseTime(time).value_or(0); });
  span = MakeSpan(segment.start, segment.end);
  span.channel = segment.channel;
  return segment.recording;
}

void CheckCommands(const DataFile& recordings, bool allowed) {
  const DataFile::Line* first = nullptr;
  for (const DataFile::Line& line : recordings.lines) {
    if (line.value.ends_with('|') && (first == nullptr || line.number < first->number))
      first = &line;
  }
  if (first == nullptr) return;
  WithContext(recordings.Where(*first),
              [&] { RequireAllowedInScript(FileName::ForInput(first->value)); });
  if (!allowed) RefuseCommand(recordings.Where(*first), first->value);
}

// A later line that gives the same key another value; null if there is none.
const DataFile::Line* FindConflict(const DataFile& file, const DataFile::Line& first) {
  const auto rest = std::span(file.lines).subspan(&first - file.lines.data());
  for (const DataFile::Line& line : rest) {
    if (line.key != first.key) break;
    if (line.value != first.value) return &line;
  }
  return nullptr;
}

// Adds the utterance that `line` of `list` names, or else a problem. Returns it or null.
CorpusUtterance* AddUtterance(const DataFile& list, const DataFile::Line& line,
                              const DataFile& recordings, const DataFile& segments,
                              const DataFile& speakers, SpeechCorpus& corpus) {
  CorpusUtterance utterance;
  utterance.key = line.key;
  utterance.where = list.Where(line);
  const auto fail = [&](const char* kind, std::string where, std::string detail) {
    corpus.LeaveOut(kind, std::move(where), std::move(detail)).key = line.key;
    return nullptr;
  };
  if (list.Find(line.key) != &line) {
    corpus.LeaveOut("duplicate key", utterance.where, utterance.key + " is on an earlier line too");
    return nullptr;
  }
  std::string_view recording_key = line.key;
  if (const DataFile::Line* segment = segments.Find(line.key)) {
    try {
      recording_key = ApplySegment(*segment, utterance.span);
      utterance.recording = recording_key;
    } catch (const Error& error) {
      return fail("bad times", segments.Where(*segment), error.what());
    }
  }
  for (const auto& [file, key] :
       {std::pair{&segments, line.key}, {&recordings, recording_key}, {&speakers, line.key}}) {
    const DataFile::Line* first = file != &list ? file->Find(key) : nullptr;
    if (const DataFile::Line* other = first != nullptr ? FindConflict(*file, *first) : nullptr) {
      return fail(
          "duplicate key", file->Where(*other),
          fmt::format("{} has another value on line {}; remove one of them", key, first->number));
    }
  }
  const DataFile::Line* speaker = speakers.Find(line.key);
  if (speaker != nullptr && speaker->value != line.key) utterance.speaker = speaker->value;
  const DataFile::Line* recording = recordings.Find(recording_key);
  if (recording == nullptr || recording->value.empty() || recording->value == "-") {
    return fail("missing audio", utterance.where,
                fmt::format("{} has no file for {}", recordings.path, recording_key));
  }
  const FileName name = WithContext(recordings.Where(*recording),
                                    [&] { return FileName::ForInput(recording->value); });
  if (name.kind == FileName::Kind::kPath && !IsRegularFile(name.text)) {
    return fail("missing audio", recordings.Where(*recording),
                name.text + (FileExists(name.text) ? " is not a regular file" : " does not exist"));
  }
  utterance.audio = recording->value;
  utterance.from_wav_scp = true;
  return &corpus.utterances.emplace_back(std::move(utterance));
}

}  // namespace

void RefuseCommand(std::string_view where, std::string_view command) {
  throw Error(
      "{}: the audio comes from the command '{}'; read the commands, and give --allow-commands if "
      "you trust them",
      where, Printable(command, 1000));
}

SpeechCorpus ReadKaldiLayout(const std::string& directory, bool allow_commands) {
  const DataDir dir(directory);
  const auto read_if_there = [&](const std::string& name) {
    return FileExists(dir.PathOf(name)) ? dir.ReadFile(name) : DataFile();
  };
  const DataFile recordings = dir.ReadFile("wav.scp");
  CheckCommands(recordings, allow_commands);
  const DataFile text = dir.ReadFile("text");
  const DataFile segments = read_if_there("segments");
  const DataFile speakers = read_if_there("utt2spk");

  SpeechCorpus corpus;
  corpus.layout = "a Kaldi data directory";
  for (const DataFile::Line& line : text.lines) {
    CorpusUtterance* utterance = AddUtterance(text, line, recordings, segments, speakers, corpus);
    if (utterance != nullptr) utterance->raw_text = line.value;
  }
  const DataFile& listed = segments.lines.empty() ? recordings : segments;
  for (const DataFile::Line& line : listed.lines) {
    if (text.Find(line.key) != nullptr) continue;
    corpus
        .LeaveOut("missing transcript", listed.Where(line),
                  fmt::format("{} is not in {}", line.key, text.path))
        .key = line.key;
  }
  return corpus;
}

SpeechCorpus ListKaldiAudio(const std::string& wav_scp, const std::string& segments,
                            bool allow_commands) {
  const DataFile recordings = DataFile::Read(wav_scp);
  CheckCommands(recordings, allow_commands);
  const DataFile spans = segments.empty() ? DataFile() : DataFile::Read(segments);
  const DataFile& list = segments.empty() ? recordings : spans;
  std::vector<const DataFile::Line*> in_order;
  in_order.reserve(list.lines.size());
  for (const DataFile::Line& line : list.lines) in_order.push_back(&line);
  std::ranges::sort(in_order, {}, &DataFile::Line::number);
  SpeechCorpus corpus;
  for (const DataFile::Line* line : in_order)
    AddUtterance(list, *line, recordings, spans, {}, corpus);
  return corpus;
}

}  // namespace hearken
