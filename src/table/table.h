#pragma once
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/specifier.h"
#include "table/codec.h"
#include "table/table-lookup.h"
#include "table/table-sink.h"
#include "table/table-stream.h"

namespace hearken {

// Streams a table in order: for (auto& [key, value] : reader) ... The value may be moved from.
// Reaching the end closes the input, and throws if a command that fed it failed.
template <typename T>
class TableReader {
 public:
  struct Entry {
    std::string key;
    T value;
  };

  class Iterator {
   public:
    using value_type = Entry;
    using difference_type = ptrdiff_t;

    explicit Iterator(TableReader& reader) : reader_(&reader), entry_(reader.Next()) {}

    Entry& operator*() const { return *entry_; }
    Entry* operator->() const { return entry_; }
    Iterator& operator++() {
      entry_ = reader_->Next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return entry_ == nullptr; }

   private:
    TableReader* reader_;
    Entry* entry_;
  };

  // `read` may stand in for the type's codec.
  explicit TableReader(const std::string& rspecifier,
                       std::function<T(Input&)> read = Codec<T>::Read)
      : stream_(TableStream::Open(ReadSpecifier::Parse(rspecifier),
                                  ValueType::Of<T>(std::move(read)))) {}

  // The next entry, or null at the end. Valid until the next call.
  Entry* Next() {
    entry_.reset();
    if (!stream_->Next(current_)) return nullptr;
    return &entry_.emplace(Entry{current_.key, std::move(*static_cast<T*>(current_.value.get()))});
  }

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

  // Of the archive or scp file, for messages.
  const std::string& name() const { return stream_->name(); }

  // "file: utterance key" or "file:line: utterance key" of the current entry, for messages.
  std::string Where() const { return DescribeEntry(name(), current_.line_number, current_.key); }

 private:
  std::unique_ptr<TableStream> stream_;
  AnyEntry current_;
  std::optional<Entry> entry_;
};

// Looks entries up by key. An scp table is read on demand; an archive is read only as far as
// needed, and with the s, cs and o options entries are dropped as soon as possible. Any one
// thread at a time may use it.
template <typename T>
class RandomAccessTableReader {
 public:
  explicit RandomAccessTableReader(const std::string& rspecifier)
      : lookup_(TableLookup::Open(ReadSpecifier::Parse(rspecifier), ValueType::Of<T>())) {}

  const std::string& name() const { return lookup_->name(); }

  // Null if the table lacks the key. Valid until the next call.
  const T* Find(const std::string& key) { return static_cast<const T*>(lookup_->Find(key)); }

  // Reads the rest of an archive, and throws if it is damaged or a command that fed it failed.
  void Close() { lookup_->Close(); }

 private:
  std::unique_ptr<TableLookup> lookup_;
};

template <typename T>
class TableWriter {
 public:
  // An empty specifier makes a writer that discards everything, for optional outputs.
  explicit TableWriter(const std::string& wspecifier)
      : sink_(wspecifier, [](Output& output, bool binary, const void* value) {
          Codec<T>::Write(output, binary, *static_cast<const T*>(value));
        }) {}

  bool is_open() const { return sink_.is_open(); }
  void Write(std::string_view key, const T& value) { sink_.Write(key, &value); }

  // Publishes the files. A full disk or a failed command surfaces here at the latest.
  void Close() { sink_.Close(); }

 private:
  TableSink sink_;
};

}  // namespace hearken
