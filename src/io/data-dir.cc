#include "io/data-dir.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/output.h"
#include "io/script-file.h"

namespace hearken {
namespace {

using Keys = DataFile::Keys;

struct FileKind {
  std::string_view name;
  Keys keys;
  std::string_view fields;  // After the key; a last field that ends in "..." takes the rest.
};

constexpr std::array<FileKind, 16> kFileKinds{{
    {"utt2spk", Keys::kUtterances, "speaker"},
    {"text", Keys::kUtterances, ""},
    {"segments", Keys::kUtterances, "recording start end"},
    {"feats.scp", Keys::kUtterances, "location..."},
    {"vad.scp", Keys::kUtterances, "location..."},
    {"utt2dur", Keys::kUtterances, "seconds"},
    {"utt2num_frames", Keys::kUtterances, "frames"},
    {"utt2lang", Keys::kUtterances, "language"},
    {"utt2uniq", Keys::kUtterances, "original"},
    {"utt2warp", Keys::kUtterances, "factor"},
    {"cmvn.scp", Keys::kSpeakers, "location..."},
    {"spk2gender", Keys::kSpeakers, "gender"},
    {"spk2warp", Keys::kSpeakers, "factor"},
    {"wav.scp", Keys::kRecordings, "location..."},
    {"reco2dur", Keys::kRecordings, "seconds"},
    {"reco2file_and_channel", Keys::kRecordings, "file channel"},
}};

const FileKind* KindOf(std::string_view name) {
  // Perturbed copies carry a tag, as in feats_sp0.9.scp.
  if (name.starts_with("feats_") && name.ends_with(".scp")) name = "feats.scp";
  if (name.starts_with("cmvn_") && name.ends_with(".scp")) name = "cmvn.scp";
  const auto kind = std::find_if(kFileKinds.begin(), kFileKinds.end(),
                                 [&](const FileKind& other) { return other.name == name; });
  return kind == kFileKinds.end() ? nullptr : &*kind;
}

std::string JoinWords(std::string_view text) {
  std::string joined;
  for (const std::string_view word : SplitWords(text)) {
    joined.append(joined.empty() ? "" : " ").append(word);
  }
  return joined;
}

std::string FaultOfTimes(std::string_view start_text, std::string_view end_text) {
  const double start = ParseNumber<double>(start_text).value_or(NAN);
  const double end = ParseNumber<double>(end_text).value_or(NAN);
  if (!std::isfinite(start) || !std::isfinite(end) || start < 0) {
    return fmt::format("'{}' and '{}' are not both times in seconds, such as 1.25",
                       Printable(start_text), Printable(end_text));
  }
  constexpr double kEndOfRecording = -1;
  if (end > start || end == kEndOfRecording) return "";
  return fmt::format("it ends at {} s, which is not after its start at {} s", end_text, start_text);
}

DataFile ReadLines(LineReader lines, bool keep_spacing) {
  DataFile file;
  file.path = lines.name();
  while (lines.Next()) {
    const auto [key, value] = SplitKey(lines.line());
    file.lines.push_back({std::string(key), keep_spacing ? std::string(value) : JoinWords(value),
                          lines.line_number()});
  }
  file.Sort();
  return file;
}

// Data directories often link to one another's files, which must not change with this one.
void WriteIfChanged(const std::string& path, const std::string& bytes) {
  if (FileHolds(path, bytes)) return;
  if (IsLink(path)) RemoveFile(path);
  WriteFile(path, bytes);
}

}  // namespace

DataFile DataFile::Read(const std::string& name) { return ReadLines(LineReader(name), true); }

void DataFile::Sort() {
  std::stable_sort(lines.begin(), lines.end(),
                   [](const Line& a, const Line& b) { return a.key < b.key; });
}

const DataFile::Line* DataFile::Find(std::string_view key) const {
  const auto found = std::partition_point(lines.begin(), lines.end(),
                                          [&](const Line& line) { return line.key < key; });
  return found != lines.end() && found->key == key ? &*found : nullptr;
}

std::string DataFile::Where(const Line& line) const {
  return fmt::format("{}:{}", path, line.number);
}

std::string DataFile::FaultOf(const Line& line) const {
  const FileKind* kind = KindOf(name);
  if (kind == nullptr || kind->fields.empty()) return "";
  const std::vector<std::string_view> fields = SplitWords(line.value);
  const size_t wanted = std::count(kind->fields.begin(), kind->fields.end(), ' ') + 1;
  // A segment may end with a channel number.
  const size_t most = kind->fields.ends_with("...") ? fields.size() : wanted + (name == "segments");
  if (fields.size() < wanted || fields.size() > most) {
    return fmt::format("expected '{}' after the key but found '{}'", kind->fields,
                       Printable(line.value));
  }
  return name == "segments" ? FaultOfTimes(fields[1], fields[2]) : "";
}

std::string FormatDataFile(const DataFile& file) {
  std::string text;
  for (const DataFile::Line& line : file.lines) {
    text.append(line.key).append(line.value.empty() ? "" : " ").append(line.value) += '\n';
  }
  return text;
}

std::string DescribeDuplicate(const DataFile& file, size_t index) {
  return fmt::format("{}: duplicate key {}, also on line {}; remove or rename one of them",
                     file.Where(file.lines[index]), file.lines[index].key,
                     file.lines[index - 1].number);
}

DataDir::DataDir(std::string path) : path_(std::move(path)) {
  while (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
}

std::vector<std::string> DataDir::FileNames(const std::string& path) {
  std::vector<std::string> names = ListDirectory(path);
  std::erase_if(names, [](const std::string& name) { return KindOf(name) == nullptr; });
  return names;
}

DataDir DataDir::Read(const std::string& path) {
  DataDir dir(path);
  for (const std::string& name : FileNames(path)) {
    DataFile file = dir.ReadFile(name);
    for (size_t i = 1; i < file.lines.size(); ++i) {
      if (file.lines[i].key == file.lines[i - 1].key) throw Error("{}", DescribeDuplicate(file, i));
    }
    dir.Add(std::move(file));
  }
  // Every other file is followed through these two.
  for (const DataFile* file : {&dir.utt2spk(), dir.Find("segments")}) {
    for (size_t i = 0; file != nullptr && i < file->lines.size(); ++i) {
      const DataFile::Line& line = file->lines[i];
      const std::string fault = file->FaultOf(line);
      if (!fault.empty()) throw Error("{}: {}: {}", file->Where(line), line.key, fault);
    }
  }
  return dir;
}

DataFile DataDir::ReadFile(const std::string& name) const {
  DataFile file = ReadLines(LineReader(Input::FromPath(PathOf(name))), name.ends_with(".scp"));
  file.name = name;
  const FileKind* kind = KindOf(name);
  file.keys = kind != nullptr ? kind->keys : Keys::kSpeakers;
  // Without segments, each recording is an utterance.
  if (file.keys == Keys::kRecordings && !FileExists(PathOf("segments"))) {
    file.keys = Keys::kUtterances;
  }
  return file;
}

void DataDir::Add(DataFile file) { files_.push_back(std::move(file)); }

std::string DataDir::PathOf(std::string_view name) const {
  return fmt::format("{}/{}", path_, name);
}

const DataFile* DataDir::Find(std::string_view name) const {
  const auto found = std::find_if(files_.begin(), files_.end(),
                                  [&](const DataFile& file) { return file.name == name; });
  return found == files_.end() ? nullptr : &*found;
}

const DataFile& DataDir::utt2spk() const {
  const DataFile* file = Find("utt2spk");
  if (file == nullptr || file->lines.empty()) {
    throw Error(
        "{} is {}; it needs an 'utterance speaker' line for each utterance (for an unknown "
        "speaker, repeat the utterance's key)",
        PathOf("utt2spk"), file == nullptr ? "missing" : "empty");
  }
  return *file;
}

DataFile DataDir::DeriveSpk2utt() const {
  std::map<std::string_view, std::string> lists;
  for (const DataFile::Line& line : utt2spk().lines) {
    std::string& list = lists[line.value];
    list.append(list.empty() ? "" : " ").append(line.key);
  }
  DataFile file{"spk2utt", PathOf("spk2utt"), Keys::kSpeakers, {}};
  for (auto& [speaker, list] : lists) file.lines.push_back({std::string(speaker), std::move(list)});
  return file;
}

std::optional<std::string_view> DataDir::KeyIn(const DataFile& file,
                                               const DataFile::Line& utterance) const {
  if (file.keys == Keys::kUtterances) return utterance.key;
  if (file.keys == Keys::kSpeakers) return utterance.value;
  const DataFile* segments = Find("segments");
  const DataFile::Line* segment = segments != nullptr ? segments->Find(utterance.key) : nullptr;
  if (segment == nullptr || segment->value.empty()) return std::nullopt;
  return SplitKey(segment->value).first;
}

void DataDir::RequireSpeakers() const {
  const DataFile& speakers = utt2spk();
  for (const DataFile& file : files_) {
    for (const DataFile::Line& line : file.lines) {
      if (file.keys != Keys::kUtterances || speakers.Find(line.key) != nullptr) continue;
      throw Error("{}: utterance {} is not in utt2spk; add it there, or drop it with fix-data-dir",
                  file.Where(line), line.key);
    }
  }
}

DataDir DataDir::Subset(std::span<const DataFile::Line* const> utterances) const {
  DataDir subset(path_);
  for (const DataFile& file : files_) {
    std::vector<const DataFile::Line*> kept;
    for (const DataFile::Line* utterance : utterances) {
      const std::optional<std::string_view> key = KeyIn(file, *utterance);
      if (const DataFile::Line* line = key ? file.Find(*key) : nullptr) kept.push_back(line);
    }
    std::sort(kept.begin(), kept.end());
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    DataFile part{file.name, file.path, file.keys, {}};
    for (const DataFile::Line* line : kept) part.lines.push_back(*line);
    subset.Add(std::move(part));
  }
  return subset;
}

void DataDir::Write(const std::string& path) const {
  const DataFile spk2utt = DeriveSpk2utt();
  const DataDir target(path);
  MakeDirectories(path);
  for (const std::string& name : FileNames(path)) {
    if (Find(name) == nullptr) RemoveFile(target.PathOf(name));
  }
  for (const DataFile& file : files_)
    WriteIfChanged(target.PathOf(file.name), FormatDataFile(file));
  WriteIfChanged(target.PathOf(spk2utt.name), FormatDataFile(spk2utt));
}

}  // namespace hearken
