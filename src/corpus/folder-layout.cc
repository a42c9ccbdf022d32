#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "corpus/folder-listing.h"
#include "corpus/layouts.h"
#include "corpus/table-columns.h"
#include "corpus/timed-text.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/media-type.h"
#include "table/script-file.h"
#include "text/language.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

// In order of preference.
constexpr std::array<std::string_view, 5> kTranscriptExtensions{".txt", ".lab", ".textgrid", ".srt",
                                                                ".vtt"};

std::string WithoutExtension(const std::string& path) { return fs::path(path).replace_extension(); }

ptrdiff_t RankOf(const std::string& path, std::span<const std::string_view> extensions) {
  return std::ranges::find(extensions, ExtensionOf(path)) - extensions.begin();
}

bool IsTimed(const std::string& transcript) {
  return RankOf(transcript, kTranscriptExtensions) >= 2;
}

bool DescribesCorpus(const std::string& path) {
  const std::string name = AsciiLower(fs::path(path).filename().string());
  return name.starts_with("readme") || name.starts_with("licen") || name.starts_with("copying");
}

// Empty if there is none. Beside subtitles, a .json file is more likely a note on a video.
std::string ChooseTable(const std::string& directory, bool has_timed_transcripts) {
  std::vector<std::string> tables;
  for (const std::string& name : ListDirectory(directory)) {
    std::string path = fs::path(directory) / name;
    if (name.starts_with('.') || !IsRegularFile(path) || name == "ranking.tsv") continue;
    if (name == "metadata.csv" || name == "validated.tsv" || name == "data.list") return path;
    const std::string extension =
        ExtensionOf(name.ends_with(".jsonl.gz") ? WithoutExtension(name) : name);
    if (extension == ".csv" || extension == ".tsv" || extension == ".jsonl" ||
        (extension == ".json" && !has_timed_transcripts)) {
      tables.push_back(path);
    }
  }
  const auto is_lhotse = [](std::string_view kind) {
    return [kind](const std::string& path) {
      return fs::path(path).filename().string().find(kind) != std::string::npos;
    };
  };
  if (std::ranges::any_of(tables, is_lhotse("supervisions")))
    std::erase_if(tables, std::not_fn(is_lhotse("supervisions")));
  if (tables.size() > 1 && !has_timed_transcripts) {
    throw Error("{} holds several tables; name the one to use, such as {}", directory, tables[0]);
  }
  return tables.size() == 1 ? tables[0] : "";
}

class Folder {
 public:
  Folder(const std::string& directory, const CorpusOptions& options)
      : directory_(directory), options_(options) {}

  SpeechCorpus Read() && {
    const FolderListing listing(directory_);
    for (const auto& [path, cause] : listing.failures)
      corpus_.LeaveOut("unreadable audio", path, cause).audio = path;
    for (const std::string& path : listing.recordings) AddRecording(path);
    for (const std::string& path : listing.others) AddOther(path);
    const bool is_librispeech = !lines_.empty();
    corpus_.layout =
        is_librispeech ? "LibriSpeech's layout" : "a folder of recordings and transcripts";
    bool has_plain = is_librispeech;
    bool has_timed = false;
    for (const auto& [stem, path] : transcripts_)
      (IsTimed(path) ? has_timed : has_plain) |= recordings_.contains(stem);
    if (const std::string table = has_plain ? "" : ChooseTable(directory_, has_timed);
        !table.empty()) {
      return ReadManifestLayout(table, options_.allow_commands);
    }
    if (!has_plain && !has_timed) {
      throw Error(
          "{} has {}, and no transcript for any; beside each recording, such as a.wav, "
          "put its words in a.txt",
          directory_, Counted(recordings_.size(), "audio file"));
    }

    for (const auto& [stem, path] : recordings_) AddUtterances(stem, path);
    for (const auto& [stem, line] : lines_)
      corpus_.LeaveOut("missing audio", line.where, stem + ".flac does not exist").audio =
          stem + ".flac";
    if (is_librispeech) transcripts_.clear();  // Its other .txt files describe the corpus.
    for (const auto& [stem, path] : transcripts_) {
      if (DescribesCorpus(path)) continue;
      CorpusProblem& problem =
          corpus_.LeaveOut("missing audio", path, "no recording has the same name");
      problem.audio = path;
      problem.is_failure = false;  // It may be no transcript at all.
    }
    if (!unknown_.empty()) {
      LogInfo("passed over {}: {}", Counted(unknown_.size(), "other file"),
              NameSome({unknown_.begin(), unknown_.end()}));
    }
    NameSpeakersByFolder();
    return std::move(corpus_);
  }

 private:
  void AddRecording(std::string path) {
    const auto [entry, is_new] = recordings_.emplace(WithoutExtension(path), path);
    if (is_new) return;
    // Of audio files the first by name is taken, but any of them before a video.
    const auto is_second_best = [](const std::string& file) {
      return RankOf(file, kAudioExtensions) > RankOf("a.m4a", kAudioExtensions);
    };
    if (is_second_best(entry->second) && !is_second_best(path)) std::swap(entry->second, path);
    corpus_.LeaveOut("duplicate audio", path, entry->second + " has the same name").is_failure =
        false;
  }

  void AddOther(const std::string& path) {
    if (path.ends_with(".trans.txt")) return ReadChapter(path);
    if (RankOf(path, kTranscriptExtensions) == std::ssize(kTranscriptExtensions))
      return unknown_.push_back(path);
    std::string stem = WithoutExtension(path);
    // Subtitles are often named as talk.en.srt and talk.mp4.srt are.
    const bool has_suffix = IsTimed(path) && !recordings_.contains(stem) &&
                            recordings_.contains(WithoutExtension(stem));
    if (has_suffix) stem = WithoutExtension(stem);
    const auto rank = [&](const std::string& file) {
      const bool is_exact = WithoutExtension(file) == stem;
      const bool is_own_language =
          IsSameLanguage(ExtensionOf(WithoutExtension(file)).erase(0, 1), options_.rules.language);
      return std::pair(is_exact ? 0 : is_own_language ? 1 : 2, RankOf(file, kTranscriptExtensions));
    };
    const auto [entry, is_new] = transcripts_.emplace(stem, path);
    if (is_new) return;
    if (rank(path) < rank(entry->second)) {
      entry->second = path;
      ambiguous_.erase(stem);
    } else if (has_suffix && rank(path) == rank(entry->second)) {
      ambiguous_[stem] = path;
    }
  }

  // "speaker-chapter-number WORDS" lines.
  void ReadChapter(const std::string& path) {
    for (LineReader lines(Input::FromPath(path)); lines.Next();) {
      const auto [key, text] = SplitKey(lines.line());
      CorpusUtterance& utterance = lines_[fs::path(path).replace_filename(key)];
      utterance.raw_text = text;
      utterance.where = lines.Where();
      utterance.speaker = Split(key, '-')[0];
    }
  }

  void AddUtterances(const std::string& stem, const std::string& audio) {
    if (auto line = lines_.extract(stem)) {
      corpus_.utterances.emplace_back(std::move(line.mapped())).audio = audio;
      return;
    }
    const auto file = transcripts_.extract(stem);
    if (!file) {
      corpus_.LeaveOut("missing transcript", audio, "put its words in " + stem + ".txt").audio =
          audio;
      return;
    }
    CorpusUtterance whole;
    whole.audio = audio;
    whole.where = file.mapped();
    try {
      if (ambiguous_.contains(stem))
        throw Error("both {} and {} could be its words; give --language, or remove one",
                    whole.where, ambiguous_[stem]);
      const std::string text = ReadTypedText(Input::FromPath(whole.where));
      if (IsTimed(whole.where)) return AddTimed(std::move(whole), text);
      whole.raw_text = Trim(text);
      corpus_.utterances.push_back(std::move(whole));
    } catch (const Error& error) {
      corpus_.LeaveOut("unreadable transcript", audio, error.what()).audio = audio;
    }
  }

  void AddTimed(CorpusUtterance whole, std::string_view text) {
    const bool is_grid = ExtensionOf(whole.where) == ".textgrid";
    const TimedText timed =
        is_grid ? ParseTextGrid(whole.where, text) : ParseSubtitles(whole.where, text);
    if (timed.parts.empty() || (!is_grid && options_.joins_cues)) {
      for (const TimedText::Part& part : timed.parts) whole.AppendCue(part.text, part.speaker);
      return corpus_.utterances.push_back(std::move(whole));
    }
    for (const TimedText::Part& part : timed.parts) {
      CorpusUtterance utterance = whole;
      utterance.where = fmt::format("{}:{}", whole.where, part.line);
      utterance.raw_text = part.text;
      utterance.speaker = part.speaker;
      utterance.is_timed = true;
      utterance.is_cue = !is_grid;
      utterance.recording_seconds = timed.duration;
      try {
        utterance.span = MakeSpan(std::max(part.start, 0.0), std::min(part.end, 1e7));
        if (!is_grid) utterance.span.max_overshoot = HUGE_VAL;  // A cue may linger.
        corpus_.utterances.push_back(std::move(utterance));
      } catch (const Error& error) {
        corpus_.LeaveOut("bad times", utterance.where, error.what());
      }
    }
  }

  // A recording's folder names its speaker, unless there is just one folder.
  void NameSpeakersByFolder() {
    std::set<std::string> folders;
    for (const CorpusUtterance& utterance : corpus_.utterances)
      folders.insert(fs::path(utterance.audio).parent_path());
    if (folders.size() < 2) return;
    for (CorpusUtterance& utterance : corpus_.utterances) {
      if (!utterance.speaker.empty()) continue;
      utterance.speaker = fs::path(utterance.audio).lexically_relative(directory_).parent_path();
    }
  }

  const std::string& directory_;
  const CorpusOptions& options_;
  SpeechCorpus corpus_;
  // Each by the recording's path without its extension.
  std::map<std::string, std::string> recordings_;
  std::map<std::string, std::string> transcripts_;
  std::map<std::string, std::string>
      ambiguous_;  // Subtitles in another language that are as likely.
  std::map<std::string, CorpusUtterance> lines_;  // LibriSpeech's.
  std::vector<std::string> unknown_;
};

}  // namespace

SpeechCorpus ReadFolderLayout(const std::string& directory, const CorpusOptions& options) {
  return Folder(directory, options).Read();
}

}  // namespace hearken
