#pragma once
#include <string>
#include <string_view>

#include "io/codec.h"

namespace hearken {

// Whether `text` is a table specifier such as "ark:-", rather than a file name.
bool IsTableSpecifier(std::string_view text);

// Streams a table in order: for (auto& [key, value] : reader) ... The value may be moved from.
// Reaching the end closes the input, and throws if a command that fed it failed.
template <typename T>
class TableReader {
 public:
  struct Entry {
    std::string key;
    T value;
  };

  explicit TableReader(const std::string& rspecifier);

  // The next entry, or null at the end. Valid until the next call.
  Entry* Next();

  // begin() and end() give input iterators over Entry&.

  // "file: utterance key" or "file:line: utterance key" of the current entry, for messages.
  std::string Where() const;
};

// Looks entries up by key. An scp table is read on demand; an archive is read only as far as
// needed, and with the s, cs and o options entries are dropped as soon as possible.
template <typename T>
class RandomAccessTableReader {
 public:
  explicit RandomAccessTableReader(const std::string& rspecifier);

  // Null if the table lacks the key. Valid until the next call.
  const T* Find(const std::string& key);

  // Throws if a command that fed the table failed.
  void Close();
};

template <typename T>
class TableWriter {
 public:
  // An empty specifier makes a writer that discards everything, for optional outputs.
  explicit TableWriter(const std::string& wspecifier);

  bool is_open() const;
  void Write(std::string_view key, const T& value);

  // Publishes the files. A full disk or a failed command surfaces here at the latest.
  void Close();
};

}  // namespace hearken
