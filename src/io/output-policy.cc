#include "io/output-policy.h"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/error.h"
#include "base/input-record.h"
#include "io/media-type.h"

namespace hearken {
namespace {

bool HaveSameBytes(const std::string& path, const std::string& other_path) {
  std::ifstream file(path, std::ios::binary);
  std::ifstream other(other_path, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return file && other && std::equal(Bytes(file), Bytes(), Bytes(other), Bytes());
}

}  // namespace

void RequireReplaceable(const std::string& path) {
  if (IsRecording(path)) {
    throw UsageError("{} is a recording, and would be destroyed; give the output another name",
                     path);
  }
  if (IsProtectedInput(path)) {
    throw UsageError(
        "{} is an input of this command, and would be destroyed; give the output another name",
        path);
  }
}

void RequireReplaceableBy(const std::string& path, const std::string& replacement) {
  const bool is_harmless = IsProtectedInput(path) ? HaveSameBytes(path, replacement)
                                                  : !IsRecording(path) || IsRecording(replacement);
  if (!is_harmless) RequireReplaceable(path);
}

}  // namespace hearken
