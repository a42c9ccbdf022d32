#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/strings.h"
#include "corpus/layouts.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/script-file.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

// Links are followed, but no folder is entered twice. Hidden names are passed over.
void ListFiles(const std::string& directory, std::set<std::string>& seen,
               std::vector<std::string>& files) {
  if (!seen.insert(fs::canonical(directory)).second) return;
  // A model that `hearken train` has put within its own corpus.
  if (FileExists(directory + "/work/problems.txt")) return;
  for (const std::string& name : ListDirectory(directory)) {
    if (name.starts_with('.') || name == "__MACOSX") continue;
    const std::string path = fs::path(directory) / name;
    if (IsDirectory(path)) {
      ListFiles(path, seen, files);
    } else {
      files.push_back(path);
    }
  }
}

std::string WithoutExtension(const std::string& path) { return fs::path(path).replace_extension(); }

struct Typed {
  std::string text;
  std::string where;
  std::string speaker;
};

std::string ReadAllLines(const std::string& path) {
  std::string text;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    text.append(text.empty() ? "" : " ").append(lines.line());
  }
  return text;
}

// "speaker-chapter-number WORDS" lines, by the audio's path without its extension.
void ReadChapter(const std::string& path, std::map<std::string, Typed>& transcripts) {
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    const auto [key, text] = SplitKey(lines.line());
    transcripts[fs::path(path).replace_filename(key)] = {std::string(text), lines.Where(),
                                                         std::string(Split(key, '-')[0])};
  }
}

std::string ChooseTable(const std::string& directory) {
  std::vector<std::string> tables;
  for (const std::string& name : ListDirectory(directory)) {
    std::string path = fs::path(directory) / name;
    if (name == "metadata.csv" || name == "validated.tsv") return path;
    const std::string extension = ExtensionOf(name);
    if (name.starts_with('.')) continue;
    if (extension == ".csv" || extension == ".tsv" || extension == ".jsonl" ||
        extension == ".json") {
      tables.push_back(path);
    }
  }
  if (tables.size() > 1) {
    throw Error("{} holds several tables; name the one to use, such as {}", directory, tables[0]);
  }
  return tables.empty() ? "" : tables[0];
}

// A recording's folder names its speaker, unless there is just one folder.
void NameSpeakersByFolder(const std::string& root, std::vector<CorpusUtterance>& utterances) {
  std::set<std::string> folders;
  for (const CorpusUtterance& utterance : utterances) {
    folders.insert(fs::path(utterance.audio).parent_path());
  }
  if (folders.size() < 2) return;
  for (CorpusUtterance& utterance : utterances) {
    if (!utterance.speaker.empty()) continue;
    utterance.speaker = fs::path(utterance.audio).lexically_relative(root).parent_path();
  }
}

}  // namespace

std::string ExtensionOf(const std::string& path) {
  std::string extension = fs::path(path).extension();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return extension;
}

bool HasAudioExtension(const std::string& path) {
  return std::ranges::count(kAudioExtensions, ExtensionOf(path)) > 0;
}

SpeechCorpus ReadFolderLayout(const std::string& directory) {
  std::vector<std::string> files;
  std::set<std::string> seen;
  ListFiles(directory, seen, files);

  SpeechCorpus corpus;
  // Each by its path without the extension.
  std::map<std::string, std::string> recordings;
  std::map<std::string, std::string> text_files;
  std::map<std::string, Typed> transcripts;
  for (const std::string& path : files) {
    if (HasAudioExtension(path)) {
      const auto [first, is_new] = recordings.emplace(WithoutExtension(path), path);
      if (!is_new) corpus.LeaveOut("duplicate audio", path, first->second + " has the same name");
    } else if (path.ends_with(".trans.txt")) {
      ReadChapter(path, transcripts);
    } else if (ExtensionOf(path) == ".txt") {
      text_files[WithoutExtension(path)] = path;
    } else if (ExtensionOf(path) == ".lab") {
      text_files.emplace(WithoutExtension(path), path);
    }
  }
  const bool is_librispeech = !transcripts.empty();
  corpus.layout =
      is_librispeech ? "LibriSpeech's layout" : "a folder of recordings and transcripts";
  const auto is_recorded = [&](const auto& entry) { return recordings.contains(entry.first); };
  if (!is_librispeech && std::ranges::none_of(text_files, is_recorded)) {
    if (const std::string table = ChooseTable(directory); !table.empty()) {
      return ReadManifestLayout(table);
    }
    throw Error(
        "{} has {} audio files, and no transcript for any; beside each recording, such as a.wav, "
        "put its words in a.txt",
        directory, recordings.size());
  }

  for (const auto& [stem, path] : recordings) {
    Typed typed;
    if (const auto line = transcripts.extract(stem)) {
      typed = line.mapped();
    } else if (const auto file = text_files.extract(stem)) {
      typed.where = file.mapped();
      try {
        typed.text = ReadAllLines(typed.where);
      } catch (const Error& error) {
        corpus.LeaveOut("unreadable transcript", path, error.what());
        continue;
      }
    } else {
      corpus.LeaveOut("missing transcript", path, "put its words in " + stem + ".txt");
      continue;
    }
    CorpusUtterance& utterance = corpus.utterances.emplace_back();
    utterance.audio = path;
    utterance.speaker = typed.speaker;
    utterance.raw_text = typed.text;
    utterance.where = typed.where;
  }
  for (const auto& [stem, typed] : transcripts) {
    corpus.LeaveOut("missing audio", typed.where, stem + ".flac does not exist");
  }
  if (is_librispeech) text_files.clear();  // Its other .txt files describe the corpus.
  for (const auto& [stem, path] : text_files) {
    corpus.LeaveOut("missing audio", path, "no recording has the same name");
  }
  NameSpeakersByFolder(directory, corpus.utterances);
  return corpus;
}

}  // namespace hearken
