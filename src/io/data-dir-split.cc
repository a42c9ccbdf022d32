#include "io/data-dir-split.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/log.h"
#include "io/files.h"
#include "io/output.h"
#include "io/script-file.h"

namespace hearken {
namespace {

using Line = DataFile::Line;
using Group = std::vector<const Line*>;

// Utterances that stay together, in order of their first keys.
std::vector<Group> GroupUtterances(const DataFile& utt2spk, bool by_speaker) {
  std::vector<Group> groups;
  std::unordered_map<std::string_view, size_t> index_of;
  for (const Line& line : utt2spk.lines) {
    const auto [found, is_new] =
        index_of.emplace(by_speaker ? line.value : line.key, groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(&line);
  }
  return groups;
}

// An stm line starts with the name of a file, which reco2file_and_channel gives to a recording.
std::string SelectFromStm(const std::string& path, const DataDir& subset) {
  const DataFile* segments = subset.Find("segments");
  const DataFile* naming = subset.Find("reco2file_and_channel");
  if (naming == nullptr) naming = segments;
  std::unordered_set<std::string_view> files;
  for (const Line& line : (naming != nullptr ? *naming : subset.utt2spk()).lines) {
    files.insert(naming != nullptr ? SplitKey(line.value).first : line.key);
  }
  std::string kept;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    if (lines.line().starts_with(";;") || files.contains(SplitKey(lines.line()).first)) {
      kept.append(lines.line()) += '\n';
    }
  }
  return kept;
}

Group ChooseUtterances(const DataDir& dir, const SubsetOptions& options) {
  const bool by_speaker = !options.speaker_list.empty();
  const DataFile list = DataFile::Read(by_speaker ? options.speaker_list : options.utterance_list);
  Group chosen;
  std::unordered_set<std::string_view> known;
  for (const Line& line : dir.utt2spk().lines) {
    const std::string_view key = by_speaker ? line.value : line.key;
    known.insert(key);
    if ((list.Find(key) != nullptr) != options.exclude) chosen.push_back(&line);
  }
  const auto is_unknown = [&](const Line& line) { return !known.contains(line.key); };
  const auto unknown = std::find_if(list.lines.begin(), list.lines.end(), is_unknown);
  if (unknown != list.lines.end()) {
    LogWarning("{}: {} {} is not in {} ({} such in all)", list.Where(*unknown),
               by_speaker ? "speaker" : "utterance", unknown->key, dir.path(),
               std::count_if(unknown, list.lines.end(), is_unknown));
  }
  if (chosen.empty()) {
    throw Error("{} leaves no utterance of {}; check the list's keys", list.path, dir.path());
  }
  return chosen;
}

}  // namespace

std::vector<DataDir> SplitDataDir(const DataDir& dir, int count, bool per_utterance) {
  HEARKEN_CHECK(count > 0);
  dir.RequireSpeakers();
  const size_t parts = count;
  const size_t total = dir.utt2spk().lines.size();
  if (parts > total) {
    throw Error("{0} has only {1} utterances, too few for {2} jobs; use at most {1}", dir.path(),
                total, count);
  }
  std::vector<Group> groups = GroupUtterances(dir.utt2spk(), !per_utterance);
  if (groups.size() < parts) {
    LogInfo("{} has fewer speakers ({}) than jobs, so it is split by utterance", dir.path(),
            groups.size());
    groups = GroupUtterances(dir.utt2spk(), false);
  }
  std::vector<DataDir> result;
  size_t next = 0;
  size_t left = total;
  for (size_t parts_left = parts; parts_left > 0; --parts_left) {
    // Take a group while at least half of it fits an even share of what is left.
    Group part;
    do {
      part.insert(part.end(), groups[next].begin(), groups[next].end());
      ++next;
    } while (groups.size() - next >= parts_left &&
             (2 * part.size() + groups[next].size()) * parts_left <= 2 * left);
    left -= part.size();
    result.push_back(dir.Subset(part));
  }
  return result;
}

void SubsetOptions::Register(Options& options) {
  options.Add("utt-list", &utterance_list, "File with an utterance at the start of each line.");
  options.Add("spk-list", &speaker_list, "File with a speaker at the start of each line.");
  options.Add("exclude", &exclude, "Keep what the list does not name.");
}

void SubsetDataDir(const std::string& source, const std::string& destination,
                   const SubsetOptions& options) {
  if (options.utterance_list.empty() == options.speaker_list.empty()) {
    throw UsageError("give exactly one of --utt-list and --spk-list");
  }
  if (IsSameFile(source, destination)) {
    throw UsageError("{} is both the source and the destination; name a new directory", source);
  }
  const DataDir dir = DataDir::Read(source);
  dir.RequireSpeakers();
  const DataDir subset = dir.Subset(ChooseUtterances(dir, options));
  subset.Write(destination);
  for (const std::string_view name : {"stm", "glm"}) {
    const std::string from = dir.PathOf(name);
    const std::string to = DataDir(destination).PathOf(name);
    RemoveFile(to);
    if (!FileExists(from)) continue;
    WriteFile(to, name == "stm" ? SelectFromStm(from, subset) : Input::FromPath(from).ReadAll());
  }
  LogInfo("kept {} of {} utterances", subset.utt2spk().lines.size(), dir.utt2spk().lines.size());
}

}  // namespace hearken
