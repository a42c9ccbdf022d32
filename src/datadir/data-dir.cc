#include "datadir/data-dir.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/input-record.h"
#include "base/strings.h"
#include "datadir/data-dir-findings.h"
#include "datadir/selection.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/output.h"
#include "table/script-file.h"
#include "table/segment-line.h"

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

// `text` is trimmed. The result is `text` itself, or is in `buffer`.
std::string_view WithSingleSpaces(std::string_view text, std::string& buffer) {
  // No branch, so that the compiler can use vectors.
  uint8_t irregular = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    const auto c = static_cast<uint8_t>(text[i]);
    irregular |= static_cast<uint8_t>(c < ' ') |
                 (static_cast<uint8_t>(c == ' ') & static_cast<uint8_t>(text[i - 1] == ' '));
  }
  if (irregular == 0) return text;
  buffer.clear();
  for (const std::string_view word : SplitWords(text)) {
    buffer.append(buffer.empty() ? "" : " ").append(word);
  }
  return buffer;
}

std::string FaultOfSegment(std::string_view fields) {
  try {
    SegmentLine::Parse(fields).RequireSpan();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

void ReadLines(LineReader lines, bool keep_spacing, const DataDir::Inspector& inspect,
               DataFile& file) {
  file.path = lines.name();
  std::string buffer;
  while (lines.Next()) {
    const auto [key, value] = SplitKey(lines.line());
    DataFile::Line line{key, keep_spacing ? value : WithSingleSpaces(value, buffer),
                        lines.line_number()};
    if (inspect) inspect(file, line);
    file.Append(line.key, line.value, line.number);
  }
  file.Sort();
}

// Gives `take` the bytes of the line as it is stored, in pieces.
template <typename Take>
void SerializeLine(const DataFile::Line& line, const Take& take) {
  take(line.key);
  if (!line.value.empty()) take(" ");
  take(line.value);
  take("\n");
}

// Data directories often link to one another's files, which must not change with this one.
void WriteIfChanged(const DataFile& file, const std::string& path) {
  if (IsStoredAt(file, path)) return;
  AllowRewrite(path);
  if (IsLink(path)) RemoveFile(path);
  Output output = Output::ToPath(path);
  WriteDataFile(file, output);
  output.Close();
}

}  // namespace

DataFile DataFile::Read(const std::string& name) {
  DataFile file;
  ReadLines(LineReader(name), true, nullptr, file);
  return file;
}

DataFile DataFile::EmptyPart() const {
  DataFile part;
  part.name = name;
  part.path = path;
  part.keys = keys;
  part.text_ = text_;
  return part;
}

void DataFile::Append(std::string_view key, std::string_view value, int64_t number) {
  auto* text = static_cast<char*>(text_->allocate(key.size() + value.size(), 1));
  key.copy(text, key.size());
  value.copy(text + key.size(), value.size());
  lines.push_back({{text, key.size()}, {text + key.size(), value.size()}, number});
}

void DataFile::Sort() {
  if (std::ranges::is_sorted(lines, {}, &Line::key)) return;
  std::ranges::stable_sort(lines, {}, &Line::key);
}

const DataFile::Line* DataFile::Find(std::string_view key) const {
  const auto is_first = [&](size_t i) {
    return i < lines.size() && lines[i].key == key && (i == 0 || lines[i - 1].key != key);
  };
  if (is_first(last_found_ + 1)) return &lines[++last_found_];
  if (is_first(last_found_)) return &lines[last_found_];
  last_found_ = std::ranges::lower_bound(lines, key, {}, &Line::key) - lines.begin();
  return is_first(last_found_) ? &lines[last_found_] : nullptr;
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
  if (kind->fields.ends_with("...") && !line.value.empty()) return "";
  if (name == "segments") return FaultOfSegment(line.value);
  ptrdiff_t count = 0;
  for (std::string_view rest = line.value; !rest.empty(); rest = SplitKey(rest).second) ++count;
  if (count == std::ranges::count(kind->fields, ' ') + 1) return "";
  return fmt::format("expected '{}' after the key but found '{}'", kind->fields,
                     Printable(line.value));
}

void WriteDataFile(const DataFile& file, Output& output) {
  for (const DataFile::Line& line : file.lines) {
    SerializeLine(line, [&](std::string_view bytes) { output.Write(bytes); });
  }
}

bool IsStoredAt(const DataFile& file, const std::string& path) {
  if (!FileExists(path)) return false;
  Input input = Input::FromPath(path);
  bool same = true;
  const auto expect = [&](std::string_view bytes) {
    while (same && !bytes.empty()) {
      const std::string_view ahead = input.PeekSome().substr(0, bytes.size());
      same = !ahead.empty() && bytes.starts_with(ahead);
      input.Skip(ahead.size());
      bytes.remove_prefix(ahead.size());
    }
  };
  for (size_t i = 0; same && i < file.lines.size(); ++i) SerializeLine(file.lines[i], expect);
  return same && input.Peek() == Input::kEnd;
}

DataFile InvertSpk2utt(const DataFile& spk2utt) {
  DataFile utt2spk = spk2utt.EmptyPart();
  utt2spk.name = "utt2spk";
  utt2spk.keys = Keys::kUtterances;
  for (const DataFile::Line& line : spk2utt.lines) {
    for (const std::string_view key : SplitWords(line.value)) {
      utt2spk.lines.push_back({key, line.key, line.number});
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

DataFile DataDir::ReadFile(const std::string& name, const Inspector& inspect) const {
  DataFile file;
  file.name = name;
  const FileKind* kind = KindOf(name);
  file.keys = kind != nullptr ? kind->keys : Keys::kSpeakers;
  // Without segments, each recording is an utterance.
  if (file.keys == Keys::kRecordings && !FileExists(PathOf("segments"))) {
    file.keys = Keys::kUtterances;
  }
  ReadLines(LineReader(Input::FromPath(PathOf(name))), name.ends_with(".scp"), inspect, file);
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
  const std::vector<DataFile::Line>& lines = utt2spk().lines;
  const auto speaker_of = [&](size_t utterance) { return lines[utterance].value; };
  Indices order = IndexRange(0, lines.size());
  if (!std::ranges::is_sorted(order, {}, speaker_of)) {
    std::ranges::stable_sort(order, {}, speaker_of);
  }
  DataFile file;
  file.name = "spk2utt";
  file.path = PathOf(file.name);
  file.keys = Keys::kSpeakers;
  std::string list;
  for (size_t i = 0; i < order.size(); ++i) {
    list.append(list.empty() ? "" : " ").append(lines[order[i]].key);
    if (i + 1 < order.size() && speaker_of(order[i + 1]) == speaker_of(order[i])) continue;
    file.Append(speaker_of(order[i]), list);
    list.clear();
  }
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
      const DataFile::Line* line = key ? file.Find(*key) : nullptr;
      if (line != nullptr && (kept.empty() || kept.back() != line)) kept.push_back(line);
    }
    if (!std::ranges::is_sorted(kept)) std::ranges::sort(kept);
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    DataFile part = file.EmptyPart();
    part.lines.reserve(kept.size());
    for (const DataFile::Line* line : kept) part.lines.push_back(*line);
    subset.Add(std::move(part));
  }
  return subset;
}

void DataDir::Write(const std::string& path) const {
  const DataFile spk2utt = DeriveSpk2utt();
  const DataDir target(path);
  MakeDirectories(path);
  FileGroup group;
  for (const std::string& name : FileNames(path)) {
    AllowRewrite(target.PathOf(name));  // It may have been read in order to be fixed.
    if (Find(name) == nullptr) RemoveFile(target.PathOf(name));
  }
  for (const DataFile& file : files_) WriteIfChanged(file, target.PathOf(file.name));
  WriteIfChanged(spk2utt, target.PathOf(spk2utt.name));
  group.Commit(target.PathOf(spk2utt.name));
}

}  // namespace hearken
