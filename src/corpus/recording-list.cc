#include "corpus/recording-list.h"

#include <algorithm>
#include <set>

#include "base/counted.h"
#include "base/input-record.h"
#include "base/log.h"
#include "base/strings.h"
#include "corpus/folder-listing.h"
#include "corpus/layouts.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/media-type.h"
#include "io/specifier.h"

namespace hearken {
namespace {

class Lister {
 public:
  explicit Lister(const AudioInputOptions& options) : options_(options) {}

  void Add(const std::string& name) {
    if (IsTableSpecifier(name) && !FileExists(name)) {
      const ReadSpecifier table = ReadSpecifier::Parse(name);
      if (!table.is_script || table.permissive)
        throw UsageError("{} is not a plain list of audio; write scp:FILE", name);
      AddTable(name, table.name, "");
    } else if (name == "-" || !IsDirectory(name)) {
      AddFile(name);
    } else if (FileExists(name + "/wav.scp")) {
      const std::string segments = name + "/segments";
      AddTable(name, AsFileName(name + "/wav.scp"),
               FileExists(segments) ? AsFileName(segments) : "");
    } else {
      AddFolder(name);
    }
  }

  std::vector<ListedRecording> Finish() && {
    const std::vector<std::string> keys = KeysOfFiles(paths_);
    for (size_t i = 0; i < keys.size(); ++i) recordings_[files_[i]].utterance.key = keys[i];
    std::set<std::string> taken;
    for (ListedRecording& recording : recordings_) {
      RecordInput(recording.utterance.audio);
      std::string field = recording.utterance.key;
      std::ranges::replace_if(field, IsSpace, '_');
      if (field.empty() || taken.insert(field).second) continue;
      recording =
          Failed(recording.name(),
                 fmt::format("an earlier recording has its key, {}; give each once", field));
    }
    if (!passed_over_.empty()) {
      LogInfo("passed over {}: {}", Counted(passed_over_.size(), "other file"),
              NameSome({passed_over_.begin(), passed_over_.end()}));
    }
    return std::move(recordings_);
  }

 private:
  static ListedRecording Failed(std::string name, std::string cause) {
    ListedRecording recording{{}, std::move(cause)};
    recording.utterance.audio = std::move(name);
    return recording;
  }

  void AddFile(const std::string& path, std::string failure = "") {
    files_.push_back(recordings_.size());
    paths_.push_back(path);
    recordings_.emplace_back(Failed(path, std::move(failure))).utterance.from_wav_scp = path == "-";
  }

  void AddFolder(const std::string& folder) {
    FolderListing listing(folder);
    const auto needs_format = [&](const std::string& path) {
      return options_.raw.encoding == RawEncoding::kNone &&
             (ExtensionOf(path) == ".raw" || ExtensionOf(path) == ".pcm");
    };
    // If that is all there is, their errors say what to give.
    const bool has_only_raw = std::ranges::all_of(listing.recordings, needs_format);
    for (const std::string& path : listing.recordings)
      needs_format(path) && !has_only_raw ? passed_over_.push_back(path) : AddFile(path);
    for (const auto& [path, cause] : listing.failures)
      IsDirectory(path) ? recordings_.push_back(Failed(path, cause)) : AddFile(path, cause);
    if (listing.recordings.empty() && listing.failures.empty())
      recordings_.push_back(Failed(folder, "it holds no audio or video"));
    for (const auto* paths : {&listing.others, &listing.ignored})
      passed_over_.insert(passed_over_.end(), paths->begin(), paths->end());
  }

  void AddTable(const std::string& name, const std::string& wav_scp, const std::string& segments) {
    SpeechCorpus listed = ListKaldiAudio(wav_scp, segments, options_.allow_commands);
    if (listed.utterances.empty() && listed.problems.empty())
      recordings_.push_back(Failed(name, "it lists no audio"));
    for (CorpusUtterance& utterance : listed.utterances)
      recordings_.push_back({std::move(utterance)});
    for (const CorpusProblem& problem : listed.problems) {
      recordings_
          .emplace_back(Failed(problem.key.empty() ? name : problem.key,
                               problem.where + ": " + problem.detail))
          .utterance.key = problem.key;
    }
  }

  const AudioInputOptions& options_;
  std::vector<ListedRecording> recordings_;
  std::vector<size_t> files_;  // Those that are named by their paths.
  std::vector<std::string> paths_;
  std::vector<std::string> passed_over_;
};

}  // namespace

std::vector<ListedRecording> ListRecordings(std::span<const std::string> names,
                                            const AudioInputOptions& options) {
  Lister lister(options);
  for (const std::string& name : names) lister.Add(name);
  return std::move(lister).Finish();
}

}  // namespace hearken
