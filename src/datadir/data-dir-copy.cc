#include "datadir/data-dir-copy.h"

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "datadir/data-dir-check.h"
#include "datadir/data-dir.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/input.h"

namespace hearken {
namespace {

using Keys = DataFile::Keys;

DataDirCheckOptions ChecksFor(const DataDir& source, const std::string& validate_options) {
  DataDirCheckOptions checks{.no_feats = !FileExists(source.PathOf("feats.scp")),
                             .no_text = !FileExists(source.PathOf("text")),
                             .no_wav = !FileExists(source.PathOf("wav.scp"))};
  Options options;
  checks.Register(options);
  for (const std::string_view word : SplitWords(validate_options)) {
    // These turn off checks of Kaldi's that are never made here.
    if (word == "--no-spk-sort" || word == "--non-print") continue;
    WithContext("--validate-opts", [&] { options.Set(word); });
  }
  return checks;
}

DataFile Renamed(const DataFile& file, const DataDirCopyOptions& options) {
  if (file.keys == Keys::kRecordings) return file;
  const auto speaker = [&](std::string_view name) {
    return fmt::format("{}{}{}", options.speaker_prefix, name, options.speaker_suffix);
  };
  const auto utterance = [&](std::string_view name) {
    return fmt::format("{}{}{}", options.utterance_prefix, name, options.utterance_suffix);
  };
  DataFile renamed = file.EmptyPart();
  for (const DataFile::Line& line : file.lines) {
    renamed.Append(file.keys == Keys::kSpeakers ? speaker(line.key) : utterance(line.key),
                   file.name == "utt2spk" ? speaker(line.value) : std::string(line.value));
  }
  renamed.Sort();
  return renamed;
}

}  // namespace

void DataDirCopyOptions::Register(Options& options) {
  options.Add("utt-prefix", &utterance_prefix, "Text to put before each utterance's key.");
  options.Add("utt-suffix", &utterance_suffix, "Text to put after each utterance's key.");
  options.Add("spk-prefix", &speaker_prefix, "Text to put before each speaker's key.");
  options.Add("spk-suffix", &speaker_suffix, "Text to put after each speaker's key.");
  options.Add("validate-opts", &validate_options,
              "Options for validate-data-dir, which checks the source, with spaces between. "
              "Kaldi's --no-spk-sort and --non-print are accepted, and always apply.");
}

void CopyDataDir(const DataDirCopyOptions& options, const std::string& source,
                 const std::string& destination) {
  const std::string utterance_affixes = options.utterance_prefix + options.utterance_suffix;
  const std::string sample =
      "x" + utterance_affixes + options.speaker_prefix + options.speaker_suffix + "x";
  if (SplitText(sample).size() > 1) throw UsageError("a prefix or suffix cannot hold a space");
  if (source == destination || IsSameFile(source, destination)) {
    throw UsageError("{} is named twice; give the copy a directory of its own", source);
  }
  ValidateDataDir(source, ChecksFor(DataDir(source), options.validate_options));
  const DataDir original = DataDir::Read(source);

  DataDir copy(destination);
  for (const DataFile& file : original.files()) copy.Add(Renamed(file, options));
  if (!utterance_affixes.empty() && original.Find("utt2uniq") == nullptr) {
    copy.Add(Renamed(IdentityUtt2uniq(original), options));
  }
  MakeDirectories(destination);
  FileGroup group;
  for (const std::string_view name : {"stm", "glm", "ctm", "frame_shift"}) {
    RemoveFile(copy.PathOf(name));
    if (!FileExists(original.PathOf(name))) continue;
    WriteFile(copy.PathOf(name), Input::FromPath(original.PathOf(name)).ReadAll());
  }
  copy.Write(destination);
  group.Commit();
  LogInfo("{} has the {} of {}", destination, Counted(copy.utt2spk().lines.size(), "utterance"),
          source);
}

DataFile IdentityUtt2uniq(const DataDir& dir) {
  DataFile file = dir.utt2spk();
  file.name = "utt2uniq";
  for (DataFile::Line& line : file.lines) line.value = line.key;
  return file;
}

}  // namespace hearken
