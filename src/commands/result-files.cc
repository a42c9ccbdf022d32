#include "commands/result-files.h"

#include <filesystem>

#include "base/checksum.h"
#include "base/error.h"
#include "base/log.h"
#include "io/files.h"
#include "io/media-type.h"
#include "io/output-policy.h"

namespace hearken {

namespace fs = std::filesystem;

std::string ResultPath(const std::string& folder, std::string_view key, std::string_view extension,
                       bool escapes) {
  constexpr size_t kLongestName = 255;
  constexpr size_t kKeptBytes = 200;
  std::string stem;
  for (const char c : key)
    stem += c == '/' ? "%2F" : c == '%' && escapes ? "%25" : std::string(1, c);
  if (stem.size() + extension.size() > kLongestName) {
    size_t first = stem.size() - kKeptBytes;  // The end of a path tells more than its start.
    while (first < stem.size() && ((stem[first] & 0xC0) == 0x80 || stem[first] == '.')) ++first;
    stem = fmt::format("{}-{:08x}", stem.substr(first), Crc32(stem));
  }
  return fs::path(folder) / stem.append(extension);
}

std::string ResultGuard::FindRecordingBeside(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  const auto [entry, is_new] = folders_.try_emplace(folder);
  if (is_new) {
    for (const std::string& name : ListDirectory(folder / "."))
      entry->second.emplace(fs::path(name).stem(), name);
  }
  // Subtitles of talk.mp4 may be talk.srt, talk.en.srt or talk.mp4.srt.
  for (fs::path name = fs::path(path).filename(); name.has_extension();) {
    name = name.stem();
    for (auto [file, end] = entry->second.equal_range(name); file != end; ++file) {
      std::string other = folder / file->second;
      if (file->second != fs::path(path).filename() &&
          (HasAudioExtension(other) || IsRecording(other)))
        return other;
    }
  }
  return "";
}

void ResultGuard::RequireWritable(const std::string& path) {
  if (!IsRegularFile(path)) return;
  RequireReplaceable(path);
  if (overwrite_) return;
  const fs::path file(path);
  if ((file.filename() == "text" && FileExists(fs::path(file).replace_filename("wav.scp"))) ||
      file.filename() == "metadata.csv" || path.ends_with(".trans.txt")) {
    throw UsageError(
        "{} holds a corpus's transcripts, and would be replaced; give --overwrite, or another name",
        path);
  }
  std::error_code ignored;
  for (const std::string& place :
       {path, IsLink(path) ? fs::canonical(path, ignored).string() : path}) {
    if (const std::string recording = FindRecordingBeside(place); !recording.empty()) {
      throw UsageError(
          "{} lies beside the recording {}, and would be replaced; give --overwrite, or write to "
          "another folder",
          place, recording);
    }
  }
}

void RemoveStaleResult(const std::string& path) {
  try {
    if (IsRegularFile(path)) RemoveFile(path);
  } catch (const Error& error) {
    LogWarning("an earlier result is out of date: {}", error.what());
  }
}

}  // namespace hearken
