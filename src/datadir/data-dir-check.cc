#include "datadir/data-dir-check.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "base/tally.h"
#include "datadir/data-dir-findings.h"
#include "datadir/data-dir.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/input.h"
#include "io/output.h"
#include "io/specifier.h"

namespace hearken {
namespace {

using Keys = DataFile::Keys;
using Line = DataFile::Line;

std::string_view NounOf(Keys keys) {
  return keys == Keys::kUtterances ? "utterance"
         : keys == Keys::kSpeakers ? "speaker"
                                   : "recording";
}

// Only ASCII white space ends a key, and scripts split at nothing else.
void CheckSpaces(const DataFile& file, const Line& line, Findings& warnings) {
  for (std::string_view text : {line.key, file.name.ends_with(".scp") ? "" : line.value}) {
    for (; !text.empty(); text.remove_prefix(1)) {
      const int length = SpaceLength(text);
      if (length < 2) continue;
      uint32_t code = text[0] & 0x7F >> length;
      for (const char c : text.substr(1, length - 1)) code = code << 6 | (c & 0x3F);
      return warnings.Add(
          file, "lines with such spaces",
          fmt::format("{}: {}: U+{:04X} is no space to awk or Kaldi; replace it with a plain one",
                      file.Where(line), line.key, code));
    }
  }
}

// A relative path depends on where the tools will run, so a missing file is only a warning.
void CheckLocation(const DataFile& file, const Line& line, std::string& last_path,
                   Findings& warnings) {
  if (line.value.ends_with(']') || line.value.starts_with('|') || IsTableSpecifier(line.value)) {
    return;
  }
  const FileName name = FileName::ForInput(line.value);
  if (name.kind != FileName::Kind::kPath || name.text == last_path) return;
  last_path = name.text;
  if (FileExists(name.text)) return;
  warnings.Add(file, "missing files",
               fmt::format("{}: {}: there is no file {}", file.Where(line), line.key, name.text));
}

// Checks each line by itself, and keeps only the values that name keys of other files.
DataFile ReadAndCheck(const DataDir& dir, const std::string& name, Findings& problems,
                      Findings& warnings) {
  const bool names_keys = name == "utt2spk" || name == "spk2utt" || name == "segments";
  std::string last_path;
  DataFile keys = dir.ReadFile(name, [&](const DataFile& file, Line& line) {
    problems.AddIfMalformed(file, line);
    CheckSpaces(file, line, warnings);
    if (name.ends_with(".scp")) CheckLocation(file, line, last_path, warnings);
    if (!names_keys) line.value = {};
  });
  problems.AddDuplicates(keys);
  return keys;
}

void CheckAgainstUtt2spk(const DataDir& dir, const DataFile& file, Findings& problems) {
  const std::string_view noun = NounOf(file.keys);
  const std::string_view source = file.keys == Keys::kRecordings ? "segments" : "utt2spk";
  std::vector<bool> wanted(file.lines.size());  // Marks the first line of a key.
  std::unordered_set<std::string_view> missing;
  for (const Line& utterance : dir.utt2spk().lines) {
    const std::optional<std::string_view> key = dir.KeyIn(file, utterance);
    if (!key || key->empty()) continue;
    if (const Line* line = file.Find(*key)) {
      wanted[line - file.lines.data()] = true;
    } else if (missing.insert(*key).second) {
      problems.Add(file, "missing keys",
                   fmt::format("{}: no line for {} {} (see {}); add one, or run fix-data-dir",
                               file.path, noun, *key, dir.utt2spk().Where(utterance)));
    }
  }
  for (const Line& line : file.lines) {
    if (wanted[file.Find(line.key) - file.lines.data()]) continue;
    problems.Add(file, "unknown keys",
                 fmt::format("{}: {} {} is not in {}; add it there, or run fix-data-dir",
                             file.Where(line), noun, line.key, source));
  }
}

void CheckSpk2utt(const DataDir& dir, const DataFile& spk2utt, Findings& problems) {
  CheckAgainstUtt2spk(dir, spk2utt, problems);
  const DataFile expected = dir.DeriveSpk2utt();
  for (const Line& derived : expected.lines) {
    const Line* line = spk2utt.Find(derived.key);
    if (line == nullptr || line->value == derived.value) continue;
    std::vector<std::string_view> listed = SplitWords(line->value);
    std::sort(listed.begin(), listed.end());
    if (listed == SplitWords(derived.value)) continue;
    problems.Add(spk2utt, "speakers that differ",
                 fmt::format("{}: speaker {} has other utterances in utt2spk; run fix-data-dir",
                             spk2utt.Where(*line), line->key));
  }
}

bool IsIgnored(std::string_view name, const DataDirCheckOptions& options) {
  return (options.no_feats && (name.starts_with("feats") || name.starts_with("cmvn"))) ||
         (options.no_text && name == "text") || (options.no_wav && name == "wav.scp");
}

// Drops repeats of a line. Two different lines for one key are not ours to choose between.
DataFile WithoutRepeats(DataFile file, Findings& problems) {
  const auto same = [](const Line& a, const Line& b) {
    return a.key == b.key && a.value == b.value;
  };
  file.lines.erase(std::unique(file.lines.begin(), file.lines.end(), same), file.lines.end());
  problems.AddDuplicates(file);
  return file;
}

// Empty if every file has a sound line for the utterance.
std::string WhyUnusable(const DataDir& dir, const Line& utterance) {
  for (const DataFile& file : dir.files()) {
    const std::optional<std::string_view> key = dir.KeyIn(file, utterance);
    if (!key) continue;  // The fault is that of segments.
    const Line* line = file.Find(*key);
    if (line == nullptr) {
      return fmt::format("{} has no line for {} {}", file.path, NounOf(file.keys), *key);
    }
    if (const std::string fault = file.FaultOf(*line); !fault.empty()) {
      return fmt::format("{}: {}", file.Where(*line), fault);
    }
  }
  return "";
}

void BackUpIfChanged(const DataDir& fixed) {
  const auto is_stored = [&](const DataFile& file) {
    return IsStoredAt(file, fixed.PathOf(file.name));
  };
  if (std::all_of(fixed.files().begin(), fixed.files().end(), is_stored) &&
      (!FileExists(fixed.PathOf("spk2utt")) || is_stored(fixed.DeriveSpk2utt()))) {
    return;
  }
  const DataDir backup(fixed.PathOf(".backup"));
  MakeDirectories(backup.path());
  std::vector<std::string> names = DataDir::FileNames(fixed.path());
  if (FileExists(fixed.PathOf("spk2utt"))) names.emplace_back("spk2utt");
  for (const std::string& name : names) {
    Input input = Input::FromPath(fixed.PathOf(name));
    Output output = Output::ToPath(backup.PathOf(name));
    for (std::string_view bytes; !(bytes = input.PeekSome()).empty(); input.Skip(bytes.size())) {
      output.Write(bytes);
    }
    output.Close();
  }
}

}  // namespace

void DataDirCheckOptions::Register(Options& options) {
  options.Add("no-feats", &no_feats, "Neither require nor check feats*.scp and cmvn*.scp.");
  options.Add("no-text", &no_text, "Neither require nor check text.");
  options.Add("no-wav", &no_wav, "Neither require nor check wav.scp.");
}

void ValidateDataDir(const std::string& path, const DataDirCheckOptions& options) {
  DataDir dir(path);
  std::vector<std::string> names = DataDir::FileNames(path);
  if (FileExists(dir.PathOf("spk2utt"))) names.emplace_back("spk2utt");
  Findings problems;
  Findings warnings;
  for (const auto& [name, flag] :
       {std::pair{"wav.scp", "wav"}, {"text", "text"}, {"feats.scp", "feats"}}) {
    if (IsIgnored(name, options) || FileExists(dir.PathOf(name))) continue;
    problems.Add(fmt::format("{} is missing; make it, or give --no-{}", dir.PathOf(name), flag));
  }
  // Every other file is followed through these two, so they stay; the rest come one at a time.
  for (const char* name : {"utt2spk", "segments"}) {
    if (std::erase(names, name) == 0) continue;
    problems.Attempt([&] { dir.Add(ReadAndCheck(dir, name, problems, warnings)); });
  }
  const auto is_unreadable = [&](std::string_view name) {
    return dir.Find(name) == nullptr && FileExists(dir.PathOf(name));
  };
  if (!is_unreadable("utt2spk")) problems.Attempt([&] { dir.utt2spk(); });
  const DataFile* utt2spk = dir.Find("utt2spk");
  const auto compare = [&](const DataFile& file) {
    if (utt2spk == nullptr || utt2spk->lines.empty()) return;
    if (file.name == "spk2utt") {
      CheckSpk2utt(dir, file, problems);
    } else if (file.keys != Keys::kRecordings || !is_unreadable("segments")) {
      CheckAgainstUtt2spk(dir, file, problems);
    }
  };
  if (const DataFile* segments = dir.Find("segments")) compare(*segments);
  for (const std::string& name : names) {
    if (IsIgnored(name, options)) continue;
    problems.Attempt([&] { compare(ReadAndCheck(dir, name, problems, warnings)); });
  }
  warnings.Warn();
  problems.ThrowIfAny(dir.path());
}

DataDir ReadDataDirToFix(const std::string& path) {
  DataDir dir(path);
  Findings problems;
  for (const std::string& name : DataDir::FileNames(path)) {
    problems.Attempt([&] { dir.Add(WithoutRepeats(dir.ReadFile(name), problems)); });
  }
  if (!FileExists(dir.PathOf("utt2spk")) && FileExists(dir.PathOf("spk2utt"))) {
    problems.Attempt([&] {
      DataFile utt2spk = InvertSpk2utt(dir.ReadFile("spk2utt"));
      utt2spk.Sort();
      dir.Add(WithoutRepeats(std::move(utt2spk), problems));
    });
  }
  problems.ThrowIfAny(dir.path());
  return dir;
}

DataDir KeepCompleteUtterances(const DataDir& dir, Tally& tally) {
  std::vector<size_t> kept;
  for (size_t i = 0; i < dir.utt2spk().lines.size(); ++i) {
    const Line& utterance = dir.utt2spk().lines[i];
    const std::string reason = WhyUnusable(dir, utterance);
    if (reason.empty()) {
      kept.push_back(i);
      tally.Done();
    } else {
      tally.Skip(utterance.key, reason);
    }
  }
  Findings warnings;
  std::unordered_set<std::string_view> strays;
  for (const DataFile& file : dir.files()) {
    for (const Line& line : file.lines) {
      CheckSpaces(file, line, warnings);
      if (file.keys != Keys::kUtterances || dir.utt2spk().Find(line.key) != nullptr) continue;
      if (strays.insert(line.key).second) tally.Skip(line.key, "utt2spk has no line for it");
    }
  }
  warnings.Warn();
  return dir.Subset(kept);
}

void FixDataDir(const std::string& path) {
  Tally tally;
  const DataDir fixed = KeepCompleteUtterances(ReadDataDirToFix(path), tally);
  tally.RequireSome();
  BackUpIfChanged(fixed);
  fixed.Write(path);
  tally.Report();
}

}  // namespace hearken
