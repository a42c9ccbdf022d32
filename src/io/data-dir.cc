#include "io/data-dir.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/strings.h"
#include "io/data-dir-findings.h"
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

std::vector<std::string_view> DataFile::Values() const {
  std::vector<std::string_view> values;
  values.reserve(lines.size());
  for (const Line& line : lines) values.emplace_back(line.value);
  return values;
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

DataFile InvertSpk2utt(const DataFile& spk2utt) {
  DataFile utt2spk{"utt2spk", spk2utt.path, Keys::kUtterances, {}};
  for (const DataFile::Line& line : spk2utt.lines) {
    for (const std::string_view key : SplitWords(line.value)) {
      utt2spk.lines.push_back({std::string(key), line.key, line.number});
    }
  }
  return utt2spk;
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
  Findings problems;
  for (const std::string& name : FileNames(path)) {
    problems.Attempt([&] { dir.Add(dir.ReadFile(name)); });
  }
  // An utt2spk that could not be read has been reported.
  if (dir.Find("utt2spk") != nullptr || !FileExists(dir.PathOf("utt2spk"))) {
    problems.Attempt([&] { dir.utt2spk(); });
  }
  const DataFile* utt2spk = dir.Find("utt2spk");
  for (const DataFile& file : dir.files()) {
    problems.AddDuplicates(file);
    // Every other file is followed through these two.
    if (file.name == "utt2spk" || file.name == "segments") problems.AddMalformedLines(file);
    if (utt2spk == nullptr || utt2spk->lines.empty() || file.keys != Keys::kUtterances) continue;
    for (const DataFile::Line& line : file.lines) {
      if (utt2spk->Find(line.key) != nullptr) continue;
      problems.Add(
          file, "unknown keys",
          fmt::format("{}: utterance {} is not in utt2spk; add it there, or run fix-data-dir",
                      file.Where(line), line.key));
    }
  }
  problems.ThrowIfAny(dir.path());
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

DataDir DataDir::Subset(std::span<const size_t> utterances) const {
  const DataFile& speakers = utt2spk();
  DataDir subset(path_);
  for (const DataFile& file : files_) {
    std::vector<const DataFile::Line*> kept;
    for (const size_t utterance : utterances) {
      const std::optional<std::string_view> key = KeyIn(file, speakers.lines[utterance]);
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
  for (const DataFile& file : files_) {
    WriteIfChanged(target.PathOf(file.name), FormatDataFile(file));
  }
  WriteIfChanged(target.PathOf(spk2utt.name), FormatDataFile(spk2utt));
}

}  // namespace hearken
