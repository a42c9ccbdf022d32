#pragma once
#include <string>
#include <string_view>

#include "hub/hub-client.h"

namespace hearken {

inline constexpr std::string_view kHubPrefix = "hf:";

// One commit of a model on the hub. Its files are kept in the hub's own cache, which other clients
// share.
class HubRepository {
 public:
  // `name` is hf:OWNER/NAME[@REVISION]. With no revision, the commit of main that the cache has is
  // used without asking for a newer one.
  explicit HubRepository(std::string_view name);

  const std::string& id() const { return id_; }
  const std::string& commit() const { return commit_; }
  bool is_offline() const { return client_.settings().offline; }
  std::string page() const { return client_.settings().endpoint + '/' + id_; }

  // The path of a file, which is downloaded if need be; empty if the model has none.
  std::string Fetch(const std::string& file) const;
  bool Has(const std::string& file) const;

  // Makes this commit the revision's in the cache. Until its files are there, an older one must
  // stay.
  void NoteRevision() const;

 private:
  std::string ReferencePath() const;
  std::string FindCommit(bool is_named) const;
  std::optional<HubFile> Describe(const std::string& file) const;
  std::string SnapshotPath(const std::string& file) const;

  HubClient client_;
  std::string id_;
  std::string folder_;  // Its name in the cache.
  std::string revision_;
  std::string commit_;
};

}  // namespace hearken
