#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "io/descriptor.h"

// Containers for what a tool must know of every utterance. Past a small size they keep their
// contents in nameless files under TMPDIR, which vanish with the process however it ends. If no
// such file can be written they warn, and use memory. Any number of threads may read at once.
namespace hearken {

// TMPDIR, or else /tmp.
std::string ScratchDirectory();

// An empty file there. If it is not open, errno says why.
Descriptor OpenNamelessFile();

// Bytes that only grow.
class ScratchFile {
 public:
  void Append(std::string_view bytes);
  uint64_t size() const { return stored_ + tail_.size(); }

  // The bytes must be those of one call to Append.
  void Read(uint64_t offset, size_t size, void* data) const;

 private:
  void StoreTail();

  Descriptor file_;
  uint64_t stored_ = 0;
  std::string tail_;  // What follows the stored bytes.
  bool failed_ = false;
};

// A list of byte strings, which takes no memory for each.
class ScratchRows {
 public:
  void Append(std::string_view row);
  size_t size() const { return extents_.size() / sizeof(Extent); }
  std::string operator[](size_t index) const;

 private:
  struct Extent {
    uint64_t offset;
    uint64_t size;
  };

  ScratchFile bytes_;
  ScratchFile extents_;
};

// From keys, which hold no space, to byte strings. It takes 11 to 22 bytes of memory for each.
class ScratchMap {
 public:
  // False, with no change, if the key is there already.
  bool Add(std::string_view key, std::string_view value);
  std::optional<std::string> Find(std::string_view key) const;

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t row = 0;  // From 1; 0 in an empty slot.
  };

  std::optional<std::string> Find(std::string_view key, uint32_t hash) const;
  void Place(Slot slot);

  ScratchRows rows_;         // Each is a key, a space and a value.
  std::vector<Slot> slots_;  // Open addressing; a power of two in size.
};

// An array of plain values as a row, and back.
template <std::ranges::contiguous_range Array>
std::string_view AsBytes(const Array& array) {
  return {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(*array.data())};
}

template <typename Array>
Array ArrayFromBytes(std::string_view bytes) {
  Array array;
  array.resize(bytes.size() / sizeof(typename Array::value_type));
  if (!bytes.empty()) std::memcpy(array.data(), bytes.data(), bytes.size());
  return array;
}

}  // namespace hearken
