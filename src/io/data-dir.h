#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

// One "key value" file of a data directory, such as text or wav.scp.
struct DataFile {
  enum class Keys { kUtterances, kSpeakers, kRecordings };

  struct Line {
    std::string key;
    std::string value;  // The rest of the line.
    int64_t number = 0;
  };

  // `name` is an extended file name.
  static DataFile Read(const std::string& name);

  // Puts `lines` in their order.
  void Sort();

  // The key's first line, or null.
  const Line* Find(std::string_view key) const;

  // "path:number", to begin a message with.
  std::string Where(const Line& line) const;

  // What is wrong with the line's fields for a file of this name; empty if nothing is.
  std::string FaultOf(const Line& line) const;

  std::string name;  // Within the directory.
  std::string path;
  Keys keys = Keys::kUtterances;
  std::vector<Line> lines;  // In byte order of key, whatever the file's order; repeats are kept.
};

// Kaldi's data directory, held in memory. spk2utt is not among its files: it is derived from
// utt2spk whenever the directory is written.
class DataDir {
 public:
  // Reads every file that is there. Throws if utt2spk is missing or a file has a key twice.
  static DataDir Read(const std::string& path);

  // The names of the files that a directory holds, of the kinds that DataDir knows.
  static std::vector<std::string> FileNames(const std::string& path);

  // A directory with no files yet, for those who check or mend the files one by one.
  explicit DataDir(std::string path);

  // Reads a file of this directory, without adding it.
  DataFile ReadFile(const std::string& name) const;
  void Add(DataFile file);

  const std::string& path() const { return path_; }
  std::string PathOf(std::string_view name) const;
  const std::vector<DataFile>& files() const { return files_; }

  // Null if the directory has no such file.
  const DataFile* Find(std::string_view name) const;

  // Lists the utterances. Throws if the directory has none.
  const DataFile& utt2spk() const;
  DataFile DeriveSpk2utt() const;

  // The key under which `file` lists a line of utt2spk: its utterance, speaker or recording.
  // Nothing if that is a recording and segments does not name one.
  std::optional<std::string_view> KeyIn(const DataFile& file,
                                        const DataFile::Line& utterance) const;

  // Throws if a file has an utterance that utt2spk lacks, which a subset would lose.
  void RequireSpeakers() const;

  // These lines of utt2spk, with their speakers and recordings.
  DataDir Subset(std::span<const DataFile::Line* const> utterances) const;

  // Makes the directory at `path` hold just these files, sorted and clean. Files of other kinds,
  // and files that are already right, are not touched.
  void Write(const std::string& path) const;

 private:
  std::string path_;
  std::vector<DataFile> files_;
};

// The file as DataDir::Write stores it.
std::string FormatDataFile(const DataFile& file);

// The message for a line whose key is also on the line before it in DataFile::lines.
std::string DescribeDuplicate(const DataFile& file, size_t index);

}  // namespace hearken
