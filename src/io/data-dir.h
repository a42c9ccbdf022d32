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

  // The value of each line; for utt2spk, the speakers.
  std::vector<std::string_view> Values() const;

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
  // Reads every file that is there. Throws, after listing them all, for the faults that would
  // spoil a subset: a key twice in a file, an utterance with no speaker, a malformed segment.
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

  // These lines of utt2spk, with their speakers and recordings.
  DataDir Subset(std::span<const size_t> utterances) const;

  // Makes the directory at `path` hold just these files, sorted and clean. Files of other kinds,
  // and files that are already right, are not touched.
  void Write(const std::string& path) const;

 private:
  std::string path_;
  std::vector<DataFile> files_;
};

// The file as DataDir::Write stores it.
std::string FormatDataFile(const DataFile& file);

// A line for each utterance, in the order of `spk2utt`'s lines.
DataFile InvertSpk2utt(const DataFile& spk2utt);

}  // namespace hearken
