#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.h"

namespace hearken {

// One "key value" file of a data directory, such as text or wav.scp. For one thread at a time.
class DataFile {
 public:
  enum class Keys { kUtterances, kSpeakers, kRecordings };

  // Its text belongs to the file, and to the file's copies and parts.
  struct Line {
    std::string_view key;
    std::string_view value;  // The rest of the line.
    int64_t number = 0;
  };

  // `name` is an extended file name.
  static DataFile Read(const std::string& name);

  // A file like this one with no lines yet, which may be given any part of this one's text.
  DataFile EmptyPart() const;

  // Adds a line with a copy of the text.
  void Append(std::string_view key, std::string_view value, int64_t number = 0);

  // Puts `lines` in their order.
  void Sort();

  // The key's first line, or null. It is quickest for keys in order.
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

 private:
  std::shared_ptr<std::pmr::monotonic_buffer_resource> text_ =
      std::make_shared<std::pmr::monotonic_buffer_resource>();
  mutable size_t last_found_ = 0;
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

  // A directory with no files yet, for those who check or fix the files one by one.
  explicit DataDir(std::string path);

  // Reads a file of this directory, without adding it. `inspect` sees each line as it is read, and
  // may shorten its value to save memory.
  using Inspector = std::function<void(const DataFile& file, DataFile::Line& line)>;
  DataFile ReadFile(const std::string& name, const Inspector& inspect = nullptr) const;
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

void WriteDataFile(const DataFile& file, Output& output);

// Whether the file at `path` is just as WriteDataFile would make it.
bool IsStoredAt(const DataFile& file, const std::string& path);

// A line for each utterance, in the order of `spk2utt`'s lines.
DataFile InvertSpk2utt(const DataFile& spk2utt);

}  // namespace hearken
