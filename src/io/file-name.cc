#include "io/file-name.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/strings.h"
#include "io/specifier.h"

namespace hearken {
namespace {

void RefuseSpecifier(std::string_view name) {
  if (!IsTableSpecifier(name)) return;
  throw UsageError("'{}' names a table, but a plain file is wanted here; leave out '{}'", name,
                   name.substr(0, name.find(':') + 1));
}

}  // namespace

FileName FileName::ForInput(std::string_view name) {
  const std::string_view trimmed = Trim(name);
  if (trimmed.empty() || trimmed == "-") return {};
  RefuseSpecifier(trimmed);
  if (trimmed.ends_with('|')) {
    return {Kind::kCommand, std::string(Trim(trimmed.substr(0, trimmed.size() - 1))), {}};
  }
  if (trimmed.starts_with('|')) {
    throw Error("cannot read from '{}'; put the '|' after a command to read its output", name);
  }
  const size_t colon = name.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && name[colon] == ':') {
    if (const std::optional<int64_t> offset = ParseNumber<int64_t>(name.substr(colon + 1))) {
      return {Kind::kPath, std::string(name.substr(0, colon)), offset};
    }
  }
  return {Kind::kPath, std::string(name), {}};
}

FileName FileName::ForOutput(std::string_view name) {
  const std::string_view trimmed = Trim(name);
  if (trimmed.empty() || trimmed == "-") return {};
  RefuseSpecifier(trimmed);
  if (trimmed.starts_with('|')) return {Kind::kCommand, std::string(Trim(trimmed.substr(1))), {}};
  if (trimmed.ends_with('|')) {
    throw Error("cannot write to '{}'; put the '|' before a command to feed it", name);
  }
  return {Kind::kPath, std::string(name), {}};
}

std::string AsFileName(const std::string& path) {
  const bool is_misread = Trim(path).starts_with('|') || IsTableSpecifier(path);
  return is_misread && !path.starts_with('/') ? "./" + path : path;
}

void RequireAllowedInScript(const FileName& name) {
  if (name.kind != FileName::Kind::kCommand || EnvironmentVariable("HEARKEN_NO_SCP_PIPES").empty())
    return;
  throw Error(
      "HEARKEN_NO_SCP_PIPES forbids the command '{}'; list a file in its place, or unset the "
      "variable if you trust the list",
      Printable(name.text));
}

}  // namespace hearken
