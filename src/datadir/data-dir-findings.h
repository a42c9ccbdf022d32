#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "datadir/data-dir.h"

namespace hearken {

// Gathers what is wrong with the files of a data directory, to report it all at once. One wrong
// file can yield a message for each utterance, so past a few of a kind they are only counted.
class Findings {
 public:
  // `kind` is a plural noun that outlives this object.
  void Add(const DataFile& file, std::string_view kind, std::string message);
  void Add(std::string message) { messages_.push_back(std::move(message)); }

  void AddDuplicates(const DataFile& file);
  void AddIfMalformed(const DataFile& file, const DataFile::Line& line);
  void AddMalformedLines(const DataFile& file);

  // Calls `action`; an Error that it throws becomes a finding.
  template <typename Action>
  void Attempt(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      Add(error.what());
    }
  }

  void Warn() const;

  // One finding is the error's text. Several are logged, and the error names `subject`.
  void ThrowIfAny(std::string_view subject) const;

 private:
  std::vector<std::string> Messages() const;

  std::vector<std::string> messages_;
  std::map<std::pair<std::string, std::string_view>, int64_t> counts_;
};

// Throws unless `file` would be sound as the file `kind` of a data directory, such as "utt2spk".
DataFile CheckedAs(DataFile file, std::string_view kind);

}  // namespace hearken
