#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace hearken {

class SymbolTable;

// The bytes that begin each of OpenFst's binary files.
inline constexpr std::string_view kFstMagic = "\xD6\xFD\xB2\x7E";

// What precedes the states in such a file. This part of the module needs no OpenFst, so that the
// decoders, which map graphs and read lattices themselves, do not load it.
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

// Throws unless the file is a vector or const FST with standard arcs.
void RequireStandardGraph(const FstHeader& header);

struct VectorFstExtras {
  bool input_sorted = false;
  bool output_sorted = false;
  const SymbolTable* symbols = nullptr;  // Stored as both the input and the output table.
};

// The bytes that precede the states of a vector file.
std::string VectorFstHeader(std::string_view arc_type, int64_t start, int64_t state_count,
                            const VectorFstExtras& extras = {});

// Appends a number as these files store it.
template <typename T>
void AppendRaw(T value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace hearken
