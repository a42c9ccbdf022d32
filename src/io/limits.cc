#include "io/limits.h"

#include <algorithm>

#include "base/error.h"

namespace hearken {

void RefuseExcess(int64_t limit, std::string_view what) {
  throw Error("found more than the limit of {} {}; the data is damaged or of another kind", limit,
              what);
}

void CheckMatrixSize(int64_t rows, int64_t cols) {
  if (rows <= kMostRows && cols <= kMostColumns && rows * cols <= kMostValues) return;
  throw Error(
      "found a matrix of {}x{}, and the limits are {} rows, {} columns and {} values; the data is "
      "damaged, or must be cut into pieces",
      rows, cols, kMostRows, kMostColumns, kMostValues);
}

void CheckJsonSize(std::string_view text) {
  size_t fields = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == ',' || c == '[' || c == '{') && ++fields > kMostFields) {
      RefuseExcess(kMostFields, "JSON values");
    }
  }
}

std::string ReadUpTo(Input& input, int64_t limit) {
  constexpr size_t kBlockBytes = 1 << 16;
  std::string bytes;
  while (std::ssize(bytes) < limit) {
    const size_t have = bytes.size();
    bytes.resize(have + std::min<size_t>(limit - have, kBlockBytes));
    bytes.resize(have + input.ReadSome(&bytes[have], bytes.size() - have));
    if (bytes.size() == have) break;
  }
  return bytes;
}

std::string ReadAllWithin(Input& input, int64_t limit) {
  std::string bytes = ReadUpTo(input, limit);
  if (input.Peek() != Input::kEnd) RefuseExcess(limit, "bytes");
  return bytes;
}

}  // namespace hearken
