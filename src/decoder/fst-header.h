#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace hearken {

// The bytes that begin each of OpenFst's binary files.
inline constexpr std::string_view kFstMagic = "\xD6\xFD\xB2\x7E";

// What precedes the states in such a file. Graphs and lattices are read without OpenFst itself,
// which trusts its input, copies what could be mapped, and is slow to load.
struct FstHeader {
  std::string fst_type;  // "vector", "const", ...
  std::string arc_type;  // "standard", "lattice4", ...
  bool aligned = false;  // A const file's arrays begin at multiples of 16 bytes.
  int64_t start = -1;
  int64_t state_count = 0;  // -1 if the writer did not know it.
  int64_t arc_count = 0;    // Of a const file only.
};

// Fills `data` with the next `size` bytes, or throws.
using ReadBytes = std::function<void(void* data, size_t size)>;

// Reads the header, and passes over any symbol tables that follow it.
FstHeader ReadFstHeader(const ReadBytes& read);

// The header of a vector file with no symbol tables.
std::string VectorFstHeader(std::string_view arc_type, int64_t start, int64_t state_count);

// Appends a number as these files store it.
template <typename T>
void AppendRaw(T value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace hearken
