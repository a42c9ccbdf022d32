#include <algorithm>
#include <climits>
#include <filesystem>

#include "base/strings.h"
#include "corpus/layouts.h"
#include "io/files.h"
#include "io/limits.h"
#include "io/media-type.h"
#include "io/text-encoding.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

// Empty if there is no such file.
std::string FindAudio(const fs::path& folder, std::string_view cell) {
  std::string name(Trim(cell));
  if (name.empty() || name.size() > PATH_MAX || name.find('\0') != name.npos) return "";
  if (!FileExists(folder / name)) std::ranges::replace(name, '\\', '/');
  for (const fs::path& base :
       {folder, folder / "clips", folder / "wavs", folder / "audio", fs::path()}) {
    std::string path = base / name;
    if (IsRegularFile(path)) return path == "-" ? "./-" : path;
    for (const std::string_view extension : kAudioExtensions) {
      if (IsRegularFile(path + std::string(extension))) return path.append(extension);
    }
  }
  return "";
}

std::string ReadLhotseRecordings(const fs::path& supervisions) {
  constexpr std::string_view kOwn = "supervisions";
  std::string name = supervisions.filename();
  const size_t at = name.rfind(kOwn);
  name = at == name.npos ? "recordings.jsonl.gz" : name.replace(at, kOwn.size(), "recordings");
  const std::string path = fs::path(supervisions).replace_filename(name);
  for (const std::string& candidate : {path, path + ".gz", path.substr(0, path.rfind(".gz"))}) {
    if (IsRegularFile(candidate)) return ReadTypedText(Input::FromPath(candidate));
  }
  throw Error(
      "this is a supervision of lhotse's, but {} is missing; put the recordings there, or name the "
      "cuts",
      path);
}

}  // namespace

std::string ReadTypedText(Input input) {
  input.DecodeByMark();
  std::string text;
  std::string line;
  size_t blank_bytes = 0;
  for (int64_t number = 1; input.ReadTypedLine(line); ++number) {
    blank_bytes = Trim(line).empty() ? blank_bytes + line.size() + 1 : 0;
    try {
      if (blank_bytes > kLongestLine) RefuseExcess(kLongestLine, "bytes of white space");
      RequireUtf8(line);
    } catch (Error& error) {
      error.AddContext(fmt::format("{}:{}", input.name(), number));
      throw;
    }
    if (line != "\x1A") text.append(WithoutByteOrderMark(line));
    text.push_back('\n');
  }
  input.Close();
  return text;
}

SpeechCorpus ReadManifestLayout(const std::string& path, bool allow_commands) {
  const std::string extension = ExtensionOf(path);
  if (HasAudioExtension(path) || extension == ".textgrid" || extension == ".srt" ||
      extension == ".vtt") {
    throw Error("{} is one recording or transcript; name the folder that holds both", path);
  }
  if (extension.starts_with(".xls") || extension == ".ods") {
    throw Error("{} is a workbook; save its sheet as CSV, in UTF-8", path);
  }
  const fs::path folder = fs::path(path).parent_path();
  const ManifestFiles files{[&](std::string_view cell) { return FindAudio(folder, cell); },
                            [&] { return ReadLhotseRecordings(path); }, folder / "",
                            allow_commands};
  const std::string text = ReadTypedText(Input::FromPath(path));
  if (Trim(text).empty()) throw Error("{} is empty; list the recordings and their words", path);
  const bool is_json = Trim(text).starts_with('{') || extension.starts_with(".json");
  return is_json ? ParseJsonLines(path, text, files) : ParseTable(path, text, files);
}

}  // namespace hearken
