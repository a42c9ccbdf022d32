#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/input.h"

// The most that readers accept, as docs/formats.md lists it. Data beyond these is damaged or of
// another kind, and is refused before it can fill the memory.
namespace hearken {

inline constexpr size_t kLongestLine = 64 << 20;  // Bytes; also of one run of white space.
inline constexpr size_t kLongestWord = 64 << 10;  // Bytes of a key or token.
inline constexpr size_t kMostWords = 1 << 23;     // On a line.
inline constexpr size_t kMostFields = 1 << 20;    // In a row of CSV or one JSON value.
inline constexpr int64_t kMostRows = 1 << 25;     // Also a vector's values, but for binary floats.
inline constexpr int64_t kMostColumns = 1 << 22;
inline constexpr int64_t kMostValues = INT32_MAX;  // In a matrix or a recording.

// Each throws an Error that states the limit.
[[noreturn]] void RefuseExcess(int64_t limit, std::string_view what);
void CheckMatrixSize(int64_t rows, int64_t cols);
void CheckJsonSize(std::string_view text);

// Fewer than `limit` bytes only at the end of the input. Memory grows as the bytes arrive.
std::string ReadUpTo(Input& input, int64_t limit);

// All that is left, which may be at most `limit` bytes.
std::string ReadAllWithin(Input& input, int64_t limit);

}  // namespace hearken
