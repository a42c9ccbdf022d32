#include "datadir/data-dir-subset.h"

#include <algorithm>
#include <unordered_set>

#include "base/counted.h"
#include "base/log.h"
#include "datadir/data-dir.h"
#include "datadir/selection.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/output.h"
#include "table/script-file.h"
#include "table/table.h"

namespace hearken {
namespace {

using Line = DataFile::Line;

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

void RequireApart(const std::string& path, const std::string& other) {
  if (path != other && !IsSameFile(path, other)) return;
  throw UsageError("{} is named twice; give each set a directory of its own", path);
}

void WriteSubset(const DataDir& dir, const Indices& utterances, const std::string& destination) {
  const DataDir subset = dir.Subset(utterances);
  MakeDirectories(destination);
  FileGroup group;
  for (const std::string_view name : {"stm", "glm", "frame_shift"}) {
    const std::string from = dir.PathOf(name);
    const std::string to = DataDir(destination).PathOf(name);
    RemoveFile(to);
    if (!FileExists(from)) continue;
    WriteFile(to, name == "stm" ? SelectFromStm(from, subset) : Input::FromPath(from).ReadAll());
  }
  subset.Write(destination);
  group.Commit();
  LogInfo("{} has {} of the {}", destination, utterances.size(),
          Counted(dir.utt2spk().lines.size(), "utterance"));
}

Indices ChooseListed(const DataDir& dir, const SubsetOptions& options) {
  const bool by_speaker = !options.speaker_list.empty();
  const DataFile list = DataFile::Read(by_speaker ? options.speaker_list : options.utterance_list);
  const std::vector<Line>& lines = dir.utt2spk().lines;
  Indices chosen;
  std::vector<bool> known(list.lines.size());  // Marks the first line of a key.
  for (size_t i = 0; i < lines.size(); ++i) {
    const Line* listed = list.Find(by_speaker ? lines[i].value : lines[i].key);
    if (listed != nullptr) known[listed - list.lines.data()] = true;
    if ((listed != nullptr) != options.exclude) chosen.push_back(i);
  }
  const auto is_unknown = [&](const Line& line) {
    return !known[list.Find(line.key) - list.lines.data()];
  };
  const auto unknown = std::find_if(list.lines.begin(), list.lines.end(), is_unknown);
  if (unknown != list.lines.end()) {
    LogWarning("{}: {} {} is not in {} ({} in all)", list.Where(*unknown),
               by_speaker ? "speaker" : "utterance", unknown->key, dir.path(),
               Counted(std::count_if(unknown, list.lines.end(), is_unknown), "unknown key"));
  }
  if (chosen.empty()) {
    throw Error("{} leaves no utterance of {}; check the list's keys", list.path, dir.path());
  }
  return chosen;
}

Indices ChooseShortest(const DataDir& dir, size_t count) {
  if (dir.Find("feats.scp") == nullptr) {
    throw Error("--shortest needs {}; run steps/make_fbank.sh", dir.PathOf("feats.scp"));
  }
  const DataFile& utt2spk = dir.utt2spk();
  std::vector<std::pair<int, size_t>> lengths;
  TableReader<Matrix> reader("scp:" + dir.PathOf("feats.scp"));
  for (const auto& [key, feats] : reader) {
    lengths.emplace_back(feats.rows(), utt2spk.Find(key) - utt2spk.lines.data());
  }
  if (lengths.size() < count) {
    throw Error("{} has features for only {}, not {}", dir.path(),
                Counted(lengths.size(), "utterance"), count);
  }
  std::ranges::sort(lengths);
  Indices chosen;
  for (size_t i = 0; i < count; ++i) chosen.push_back(lengths[i].second);
  return chosen;
}

std::vector<Indices> Shuffled(std::vector<Indices> groups, uint64_t seed) {
  std::vector<Indices> shuffled;
  for (const size_t i : ShuffledIndices(groups.size(), seed))
    shuffled.push_back(std::move(groups[i]));
  return shuffled;
}

Indices ChooseCounted(const DataDir& dir, size_t count, const SubsetOptions& options) {
  const std::vector<std::string_view> speakers = dir.utt2spk().Values();
  const size_t total = speakers.size();
  Indices chosen;
  if (options.per_speaker) {
    for (const Indices& own : GroupIndices(speakers)) {
      for (const size_t i : SpreadIndices(own.size(), std::min(count, own.size()))) {
        chosen.push_back(own[i]);
      }
    }
    return chosen;
  }
  if (count > total)
    throw Error("{} has only {}, not {}", dir.path(), Counted(total, "utterance"), count);
  if (options.shortest) return ChooseShortest(dir, count);
  if (options.first || options.last) return IndexRange(options.first ? 0 : total - count, count);
  if (!options.speakers) return SpreadIndices(total, count);
  for (const Indices& own : Shuffled(GroupIndices(speakers), options.seed)) {
    if (chosen.size() < count) chosen.insert(chosen.end(), own.begin(), own.end());
  }
  return chosen;
}

// That share of `size` items, rounded down, but neither none nor all.
size_t ShareOf(size_t size, double percent) {
  return std::clamp<size_t>(static_cast<size_t>(size * percent / 100), 1, size - 1);
}

}  // namespace

void SplitDataDir(const std::string& path, int count, bool per_utterance) {
  const DataDir dir = DataDir::Read(path);
  std::vector<std::string_view> speakers;
  if (!per_utterance) speakers = dir.utt2spk().Values();
  int job = 0;
  for (const Indices& part : CutIntoJobs(dir.utt2spk().lines.size(), speakers, count, dir.path())) {
    dir.Subset(part).Write(dir.PathOf(fmt::format("split{}/{}", count, ++job)));
  }
}

void SubsetOptions::Register(Options& options) {
  options.Add("utt-list", &utterance_list,
              "Keep the utterances whose keys start the lines of this file.");
  options.Add("spk-list", &speaker_list,
              "Keep the speakers whose keys start the lines of this file.");
  options.Add("exclude", &exclude,
              "With --utt-list or --spk-list, keep what the list does not name.");
  options.Add("first", &first, "Keep the first n utterances, in key order.");
  options.Add("last", &last, "Keep the last n utterances, in key order.");
  options.Add("shortest", &shortest, "Keep the n utterances with the fewest frames in feats.scp.");
  options.Add("speakers", &speakers,
              "Keep whole speakers, drawn at random, until there are n utterances or just over.");
  options.Add("per-spk", &per_speaker, "Keep up to n utterances of each speaker.");
  options.Add("seed", &seed, "Random seed for --speakers.");
}

void SubsetDataDir(const std::string& source, int count, const std::string& destination,
                   const SubsetOptions& options) {
  const int lists = !options.utterance_list.empty() + !options.speaker_list.empty();
  const int rules =
      options.first + options.last + options.shortest + options.speakers + options.per_speaker;
  if (lists + rules > 1) throw UsageError("give only one of the options that choose utterances");
  if ((lists > 0) == (count > 0)) {
    throw UsageError("give either a number of utterances, or --utt-list or --spk-list");
  }
  if (options.exclude && lists == 0) throw UsageError("--exclude needs --utt-list or --spk-list");
  RequireApart(source, destination);
  const DataDir dir = DataDir::Read(source);
  WriteSubset(dir, lists > 0 ? ChooseListed(dir, options) : ChooseCounted(dir, count, options),
              destination);
}

void HoldOutOptions::Register(Options& options) {
  options.Add("cv-spk-percent", &speaker_percent,
              "Hold out this percentage of the speakers, drawn at random.");
  options.Add("cv-utt-percent", &utterance_percent,
              "Without --cv-spk-percent, hold out the last speakers, up to this percentage of the "
              "utterances.");
  options.Add("seed", &seed, "Random seed for --cv-spk-percent.");
}

void HoldOutDataDir(const std::string& source, const std::string& train, const std::string& valid,
                    const HoldOutOptions& options) {
  const bool at_random = options.speaker_percent != 0;
  const double percent = at_random ? options.speaker_percent : options.utterance_percent;
  if (percent <= 0 || percent >= 100) {
    throw UsageError("the share to hold out must be above 0 and below 100, not {}", percent);
  }
  RequireApart(source, train);
  RequireApart(source, valid);
  RequireApart(train, valid);
  const DataDir dir = DataDir::Read(source);
  const size_t total = dir.utt2spk().lines.size();
  if (total < 2) throw Error("{} has only one utterance, and each set needs one", dir.path());
  std::vector<Indices> groups = GroupIndices(dir.utt2spk().Values());
  if (groups.size() == 1) {
    LogInfo("{} has one speaker, so {}% of the utterances are held out", dir.path(), percent);
    groups = CutIntoJobs(total, {}, static_cast<int>(total), dir.path());
  }
  if (at_random) groups = Shuffled(std::move(groups), options.seed);

  // Groups are taken from the end.
  const size_t share = ShareOf(at_random ? groups.size() : total, percent);
  Indices held_out;
  size_t taken = 0;
  do {
    held_out.insert(held_out.end(), groups.back().begin(), groups.back().end());
    groups.pop_back();
    ++taken;
  } while (at_random ? taken < share : held_out.size() + groups.back().size() <= share);
  Indices kept;
  for (const Indices& own : groups) kept.insert(kept.end(), own.begin(), own.end());
  // A new training set beside an old validation set would share utterances with it.
  FileGroup group;
  WriteSubset(dir, kept, train);
  WriteSubset(dir, held_out, valid);
  group.Commit();
}

}  // namespace hearken
