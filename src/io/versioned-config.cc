#include "io/versioned-config.h"

#include "io/file-group.h"
#include "io/output.h"

namespace hearken {

void ReadVersionedConfig(const std::string& path, int newest, Options options) {
  int version = 0;
  options.Add("format-version", &version, "");
  try {
    options.ReadConfig(PendingPath(path));
  } catch (const UsageError& error) {
    // A later version may well have options that this one lacks.
    if (version <= newest) throw Error("{}", error.what());
  }
  if (version > newest) {
    throw Error("{} has format version {}, which needs a newer Hearken", path, version);
  }
  if (version < 1) throw Error("{} has no --format-version; use the file that Hearken wrote", path);
}

void WriteVersionedConfig(const std::string& path, int version, const Options& options) {
  WriteFile(path, fmt::format("--format-version={}\n{}", version, options.ToConfig()));
}

}  // namespace hearken
