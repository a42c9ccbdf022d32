#include "datadir/data-dir-combine.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "datadir/data-dir-check.h"
#include "datadir/data-dir-copy.h"
#include "datadir/data-dir-findings.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/line-reader.h"

namespace hearken {
namespace {

using Line = DataFile::Line;
using Names = std::set<std::string>;

// Each utterance is a whole recording of the same name.
DataFile WholeSegments(const DataDir& dir) {
  const DataFile* durations = dir.Find("utt2dur");
  DataFile segments = dir.utt2spk().EmptyPart();
  segments.name = "segments";
  for (const Line& line : dir.utt2spk().lines) {
    const Line* duration = durations != nullptr ? durations->Find(line.key) : nullptr;
    segments.Append(line.key,
                    fmt::format("{} 0 {}", line.key, duration != nullptr ? duration->value : "-1"),
                    line.number);
  }
  return segments;
}

std::vector<DataDir> ReadSources(std::span<const std::string> paths) {
  std::vector<DataDir> dirs;
  for (const std::string& path : paths) {
    dirs.push_back(ReadDataDirToFix(path));
    dirs.back().utt2spk();
  }
  for (const auto& [name, make] :
       {std::pair{"segments", &WholeSegments}, {"utt2uniq", &IdentityUtt2uniq}}) {
    const auto lacks = [name = name](const DataDir& dir) { return dir.Find(name) == nullptr; };
    if (std::ranges::all_of(dirs, lacks)) continue;
    for (DataDir& dir : dirs) {
      if (lacks(dir)) dir.Add(make(dir));
    }
  }
  return dirs;
}

// Those of `names` that every directory has.
Names CommonNames(Names names, const std::vector<DataDir>& dirs) {
  std::erase_if(names, [&](const std::string& name) {
    const auto lacking = std::ranges::find_if(dirs, [&](const DataDir& dir) {
      return dir.Find(name) == nullptr && !FileExists(dir.PathOf(name));
    });
    if (lacking != dirs.end()) LogWarning("leaving out {}, which {} lacks", name, lacking->path());
    return lacking != dirs.end();
  });
  return names;
}

DataDir WithOnly(const Names& names, const DataDir& dir) {
  DataDir part(dir.path());
  for (const DataFile& file : dir.files()) {
    if (names.contains(file.name)) part.Add(file);
  }
  return part;
}

// Its text belongs to `dirs`. Nothing if it cannot be had, after a warning or a finding.
std::optional<DataFile> Merge(const std::string& name, const std::vector<DataDir>& dirs,
                              Findings& problems) {
  std::vector<std::pair<const Line*, const DataFile*>> lines;
  for (const DataDir& dir : dirs) {
    const DataFile* file = dir.Find(name);
    for (const Line& line : file->lines) lines.emplace_back(&line, file);
  }
  std::ranges::stable_sort(lines, {}, [](const auto& entry) { return entry.first->key; });
  DataFile merged = dirs[0].Find(name)->EmptyPart();
  const DataFile* kept_from = nullptr;
  for (const auto& [line, file] : lines) {
    if (kept_from == nullptr || merged.lines.back().key != line->key) {
      merged.lines.push_back(*line);
      kept_from = file;
    } else if (merged.lines.back().value != line->value) {
      const std::string clash = fmt::format("{}: {} has another line at {}", file->Where(*line),
                                            line->key, kept_from->Where(merged.lines.back()));
      if (name.starts_with("cmvn")) {
        LogWarning("{}; leaving out {}, so run steps/compute_cmvn_stats.sh", clash, name);
      } else {
        problems.Add(clash + "; rename the keys of one directory, as copy-data-dir does");
      }
      return std::nullopt;
    }
  }
  return merged;
}

// A file of unknown kind may repeat its keys, so all its lines stay.
DataFile Concatenate(const std::string& name, const std::vector<DataDir>& dirs) {
  DataFile joined;
  joined.name = name;
  for (const DataDir& dir : dirs) {
    const DataFile file = dir.ReadFile(name);
    for (const Line& line : file.lines) joined.Append(line.key, line.value);
  }
  joined.Sort();
  return joined;
}

// In seconds, if any directory states it.
std::optional<double> CommonFrameShift(const std::vector<DataDir>& dirs) {
  std::optional<double> common;
  std::string stated_in;
  for (const DataDir& dir : dirs) {
    const std::string path = dir.PathOf("frame_shift");
    if (!FileExists(path)) continue;
    LineReader lines(Input::FromPath(path));
    const std::optional<double> shift = ParseNumber<double>(lines.Next() ? lines.line() : "");
    if (!shift) throw Error("{} must hold one number of seconds, such as 0.01", path);
    if (common && common != shift) {
      throw Error("{} has {} but {} has {}; make the features of both in the same way", stated_in,
                  *common, path, *shift);
    }
    common = shift;
    stated_in = path;
  }
  return common;
}

}  // namespace

void CombineOptions::Register(Options& options) {
  options.Add("extra-files", &extra_files,
              "Names of more files to concatenate, with spaces between.");
  options.Add("skip-fix", &skip_fix,
              "With true, keep the utterances that some file lacks; with false, drop them as "
              "fix-data-dir does.");
}

void CombineDataDirs(const CombineOptions& options, std::span<const std::string> sources,
                     const std::string& destination) {
  for (const std::string& source : sources) {
    if (source != destination && !IsSameFile(source, destination)) continue;
    throw UsageError("{} is also a source; the new directory comes first", destination);
  }
  std::vector<DataDir> dirs = ReadSources(sources);
  Names names;
  for (const DataDir& dir : dirs) {
    for (const DataFile& file : dir.files()) names.insert(file.name);
  }
  Names extra_names;
  for (const std::string_view name : SplitWords(options.extra_files)) {
    if (name.find('/') != name.npos) throw UsageError("--extra-files takes names, not '{}'", name);
    if (name == "spk2utt" || name == "frame_shift" || names.contains(std::string(name))) continue;
    extra_names.emplace(name);
  }
  names = CommonNames(std::move(names), dirs);
  extra_names = CommonNames(std::move(extra_names), dirs);
  const std::optional<double> frame_shift = CommonFrameShift(dirs);

  Tally tally;
  if (options.skip_fix == SkipFix::kFalse) {
    for (DataDir& dir : dirs) dir = KeepCompleteUtterances(WithOnly(names, dir), tally);
    tally.RequireSome();
  }
  DataDir combined(destination);
  Findings problems;
  for (const std::string& name : names) {
    if (std::optional<DataFile> file = Merge(name, dirs, problems)) combined.Add(std::move(*file));
  }
  problems.ThrowIfAny(destination);
  for (const std::string& name : extra_names) combined.Add(Concatenate(name, dirs));

  MakeDirectories(destination);
  FileGroup group;
  for (const char* name : {"stm", "glm", "ctm", "frame_shift"}) {
    if (!extra_names.contains(name)) RemoveFile(combined.PathOf(name));
  }
  if (frame_shift) WriteFile(combined.PathOf("frame_shift"), fmt::format("{}\n", *frame_shift));
  combined.Write(destination);
  group.Commit();
  if (tally.skipped() > 0) tally.Report();
  LogInfo("{} has {}", destination, Counted(combined.utt2spk().lines.size(), "utterance"));
}

}  // namespace hearken
