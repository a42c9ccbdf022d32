#include "io/file-group.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace hearken {
namespace {

struct Entry {
  std::string path;
  std::shared_ptr<FileChange> change;
  bool is_marker = false;
};

thread_local std::vector<Entry> entries;
thread_local int open_groups = 0;

// Readers put "./" before a path that might pass for a command.
std::string_view WithoutDot(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  return path;
}

Entry* FindLast(const std::string& path) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
    return WithoutDot(entry.path) == WithoutDot(path);
  });
  return found != entries.rend() ? &*found : nullptr;
}

}  // namespace

FileGroup::FileGroup() : first_(entries.size()) { ++open_groups; }

FileGroup::~FileGroup() {
  if (!is_open_) return;
  entries.resize(first_);
  --open_groups;
}

void FileGroup::Commit(const std::string& marker) {
  HEARKEN_CHECK(is_open_);
  is_open_ = false;
  if (Entry* entry = FindLast(marker)) entry->is_marker = true;
  if (--open_groups > 0) return;
  const std::vector<Entry> due = std::exchange(entries, {});
  for (const Entry& entry : due) entry.change->Prepare();
  for (auto entry = due.rbegin(); entry != due.rend(); ++entry) {
    if (entry->is_marker) entry->change->RemoveOld();
  }
  for (const Entry& entry : due) entry.change->Apply();
}

std::string PendingPath(const std::string& path) {
  const Entry* entry = FindLast(path);
  return entry != nullptr ? entry->change->NewContents() : path;
}

void ChangeFile(const std::string& path, std::shared_ptr<FileChange> change) {
  if (open_groups > 0) return entries.push_back({path, std::move(change)});
  change->Prepare();
  change->Apply();
}

}  // namespace hearken
