#include "io/scratch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <limits>
#include <utility>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"

namespace hearken {
namespace {

constexpr size_t kLongestTail = 64 << 10;

uint32_t HashOf(std::string_view key) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(key));
}

}  // namespace

std::string ScratchDirectory() {
  const std::string directory = EnvironmentVariable("TMPDIR");
  return directory.empty() ? "/tmp" : directory;
}

Descriptor OpenNamelessFile() {
  std::string path = ScratchDirectory() + "/hearken-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.is_open()) unlink(path.c_str());
  return file;
}

void ScratchFile::Append(std::string_view bytes) {
  if (tail_.size() + bytes.size() > kLongestTail && !tail_.empty() && !failed_) StoreTail();
  tail_ += bytes;
}

void ScratchFile::StoreTail() {
  if (!file_.is_open()) file_ = OpenNamelessFile();
  if (file_.is_open() && file_.WriteAll(tail_.data(), tail_.size())) {
    stored_ += tail_.size();
    tail_.clear();
    return;
  }
  const int error = errno;
  failed_ = true;
  static std::atomic<bool> warned = false;
  if (warned.exchange(true)) return;
  LogWarning(
      "cannot write a scratch file in {}: {}; indexes stay in memory unless TMPDIR names "
      "a directory with room",
      ScratchDirectory(), SystemMessage(error));
}

void ScratchFile::Read(uint64_t offset, size_t size, void* data) const {
  HEARKEN_CHECK(offset + size <= (offset < stored_ ? stored_ : this->size()));
  if (offset >= stored_) {
    tail_.copy(static_cast<char*>(data), size, offset - stored_);
    return;
  }
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(file_.number(), static_cast<char*>(data) + done, size - done,
                                static_cast<off_t>(offset + done));
    if (count > 0) {
      done += count;
    } else if (count == 0 || errno != EINTR) {
      const int error = count == 0 ? EIO : errno;
      throw Error("cannot read a scratch file in {}: {}; set TMPDIR to another directory",
                  ScratchDirectory(), SystemMessage(error));
    }
  }
}

void ScratchRows::Append(std::string_view row) {
  extents_.Append(AsBytes(std::array{Extent{bytes_.size(), row.size()}}));
  bytes_.Append(row);
}

std::string ScratchRows::operator[](size_t index) const {
  Extent extent{};
  extents_.Read(index * sizeof extent, sizeof extent, &extent);
  std::string row(extent.size, '\0');
  bytes_.Read(extent.offset, row.size(), row.data());
  return row;
}

bool ScratchMap::Add(std::string_view key, std::string_view value) {
  const uint32_t hash = HashOf(key);
  if (Find(key, hash)) return false;
  if (rows_.size() >= std::numeric_limits<int32_t>::max()) {
    throw Error("a table has over {} entries; split it", rows_.size());
  }
  if (rows_.size() >= slots_.size() / 4 * 3) {
    const size_t size = std::max<size_t>(64, 2 * slots_.size());
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.row != 0) Place(slot);
    }
  }
  rows_.Append(std::string(key).append(" ").append(value));
  Place({hash, static_cast<uint32_t>(rows_.size())});
  return true;
}

void ScratchMap::Place(Slot slot) {
  const size_t mask = slots_.size() - 1;
  size_t place = slot.hash & mask;
  while (slots_[place].row != 0) place = (place + 1) & mask;
  slots_[place] = slot;
}

std::optional<std::string> ScratchMap::Find(std::string_view key) const {
  return Find(key, HashOf(key));
}

std::optional<std::string> ScratchMap::Find(std::string_view key, uint32_t hash) const {
  if (slots_.empty()) return std::nullopt;
  const size_t mask = slots_.size() - 1;
  for (size_t place = hash & mask; slots_[place].row != 0; place = (place + 1) & mask) {
    if (slots_[place].hash != hash) continue;
    std::string row = rows_[slots_[place].row - 1];
    if (row.compare(0, row.find(' '), key) != 0) continue;
    row.erase(0, key.size() + 1);
    return row;
  }
  return std::nullopt;
}

}  // namespace hearken
