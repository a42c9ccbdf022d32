#include "hub/hub-repository.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/log.h"
#include "base/strings.h"
#include "hub/digest.h"
#include "io/directory-lock.h"
#include "io/files.h"
#include "io/output.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

// Such parts are safe in a URL and in a path.
bool HasPlainParts(std::string_view path) {
  const auto is_plain = [](char c) {
    return (c > 0 && std::isalnum(c) != 0) || c == '-' || c == '_' || c == '.' || c == '+';
  };
  return std::ranges::all_of(Split(path, '/'), [&](std::string_view part) {
    return !part.empty() && part[0] != '.' && part.size() <= 100 &&
           std::ranges::all_of(part, is_plain);
  });
}

// These entries only save a request, so a read-only cache is no error.
void WriteCacheEntry(const fs::path& path, std::string_view text) {
  try {
    MakeDirectories(path.parent_path());
    if (!FileHolds(path, text)) WriteFile(path, text);
  } catch (const Error& error) {
    LogVerbose(1, "{}", error.what());
  }
}

}  // namespace

HubRepository::HubRepository(std::string_view name) : client_(HubSettings::FromEnvironment()) {
  const std::string_view text = name.substr(kHubPrefix.size());
  const size_t at = text.find('@');
  id_ = text.substr(0, at);
  revision_ = at == std::string_view::npos ? "main" : text.substr(at + 1);
  if (std::ranges::count(id_, '/') != 1 || !HasPlainParts(id_) || !HasPlainParts(revision_)) {
    throw UsageError(
        "'{}' must be hf:OWNER/NAME or hf:OWNER/NAME@REVISION, such as hf:nvidia/parakeet-ctc-0.6b",
        Printable(name));
  }
  folder_ = "models--" + std::string(id_).replace(id_.find('/'), 1, "--");
  commit_ = WithContext(name, [&] { return FindCommit(at != std::string_view::npos); });
}

std::string HubRepository::ReferencePath() const {
  return fs::path(client_.settings().cache) / folder_ / "refs" / revision_;
}

void HubRepository::NoteRevision() const {
  if (!IsHex(revision_, 40)) WriteCacheEntry(ReferencePath(), commit_);
}

std::string HubRepository::FindCommit(bool is_named) const {
  if (IsHex(revision_, 40)) return revision_;
  const HubSettings& settings = client_.settings();
  const std::string reference = ReferencePath();
  std::string known(IsRegularFile(reference) ? Trim(ReadOwnFile(reference)) : "");
  if (IsHex(known, 40) && (!is_named || settings.offline)) return known;
  if (settings.offline)
    throw Error("it is not in {}, and HF_HUB_OFFLINE is set; unset that to download it",
                settings.cache);
  try {
    const std::optional<HubFile> file = client_.Describe(id_, revision_, "config.json");
    if (!file) {
      throw Error("{} has no such model or revision, or no config.json for it; check the name",
                  OriginOf(settings.endpoint));
    }
    if (!IsHex(known, 40)) WriteCacheEntry(reference, file->commit);
    return file->commit;
  } catch (const NetworkError& error) {
    if (!IsHex(known, 40))
      throw Error("{}; check the network, or name a folder that holds the model", error.what());
    LogWarning("using the stored copy of {}, as {}", id_, error.what());
    return known;
  }
}

std::string HubRepository::SnapshotPath(const std::string& file) const {
  if (!HasPlainParts(file))
    throw Error("the model names a file '{}', which cannot be fetched", Printable(file));
  return fs::path(client_.settings().cache) / folder_ / "snapshots" / commit_ / file;
}

std::optional<HubFile> HubRepository::Describe(const std::string& file) const {
  const fs::path absence =
      fs::path(client_.settings().cache) / folder_ / ".no_exist" / commit_ / file;
  if (client_.settings().offline || FileExists(absence)) return std::nullopt;
  bool is_surely_absent = false;
  std::optional<HubFile> found = client_.Describe(id_, commit_, file, &is_surely_absent);
  if (is_surely_absent) WriteCacheEntry(absence, "");
  return found;
}

bool HubRepository::Has(const std::string& file) const {
  return IsRegularFile(SnapshotPath(file)) || Describe(file);
}

std::string HubRepository::Fetch(const std::string& file) const {
  std::string path = SnapshotPath(file);
  if (IsRegularFile(path)) return path;
  const fs::path cache = client_.settings().cache;
  try {
    const std::optional<HubFile> found = Describe(file);
    if (!found) return "";
    const fs::path blob = cache / folder_ / "blobs" / found->etag;
    const fs::path locks = cache / ".locks" / folder_;
    for (const fs::path& folder : {locks, blob.parent_path(), fs::path(path).parent_path()})
      MakeDirectories(folder);
    const DirectoryLock lock(locks, true);
    if (IsRegularFile(path)) return path;
    const bool is_new = !IsRegularFile(blob);
    if (is_new) client_.Download(*found, file, blob);
    if (IsLink(path) && !IsRegularFile(path)) fs::remove(path);  // Its blob is gone.
    std::error_code ignored;
    fs::create_symlink(fs::path("../../blobs") / found->etag, path, ignored);
    if (IsRegularFile(path)) return path;
    // The file system has no links.
    if (!is_new) return blob;
    fs::rename(blob, path);
    return path;
  } catch (const NetworkError& error) {
    throw Error(
        "{}{}: {}; run the command again to go on, or set HF_HUB_OFFLINE=1 to use only what is "
        "stored",
        kHubPrefix, id_, error.what());
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot store {}: {}", path, error.code().message());
  }
}

}  // namespace hearken
