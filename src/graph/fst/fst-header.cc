#include "graph/fst/fst-header.h"

#include <bit>

#include "base/error.h"
#include "base/strings.h"
#include "text/symbol-table.h"

namespace hearken {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int32_t kHasInputSymbols = 1;
constexpr int32_t kHasOutputSymbols = 2;
constexpr int32_t kIsAligned = 4;
constexpr int32_t kAlignedConstVersion = 1;
constexpr int32_t kVectorVersion = 2;
constexpr int32_t kSymbolTableMagic = 2125658996;
constexpr int32_t kLongestName = 1 << 16;
// "Expanded" and "mutable"; a reader works out any other property that it needs.
constexpr uint64_t kVectorProperties = 3;
constexpr uint64_t kInputSorted = 1 << 28;
constexpr uint64_t kOutputSorted = 1 << 30;

template <typename T>
T ReadRaw(const ReadBytes& read) {
  T value{};
  read(&value, sizeof value);
  return value;
}

std::string ReadName(const ReadBytes& read) {
  const auto size = ReadRaw<int32_t>(read);
  if (size < 0 || size > kLongestName) {
    throw Error("the FST header is damaged: it claims a name of {} bytes", size);
  }
  std::string name(size, '\0');
  read(name.data(), name.size());
  return name;
}

void SkipSymbolTable(const ReadBytes& read) {
  if (ReadRaw<int32_t>(read) != kSymbolTableMagic) {
    throw Error("the FST header is damaged: the symbol table that it promises is missing");
  }
  ReadName(read);
  ReadRaw<int64_t>(read);  // The next free id.
  for (auto left = ReadRaw<int64_t>(read); left > 0; --left) {
    ReadName(read);
    ReadRaw<int64_t>(read);
  }
}

void AppendName(std::string_view name, std::string& bytes) {
  AppendRaw(static_cast<int32_t>(name.size()), bytes);
  bytes += name;
}

void AppendSymbolTable(const SymbolTable& symbols, std::string& bytes) {
  AppendRaw(kSymbolTableMagic, bytes);
  AppendName("words", bytes);
  AppendRaw<int64_t>(symbols.id_limit(), bytes);
  AppendRaw<int64_t>(symbols.size(), bytes);
  for (int32_t id = 0; id < symbols.id_limit(); ++id) {
    if (const std::string* symbol = symbols.FindSymbol(id)) {
      AppendName(*symbol, bytes);
      AppendRaw<int64_t>(id, bytes);
    }
  }
}

}  // namespace

FstHeader ReadFstHeader(const ReadBytes& read) {
  std::string magic(kFstMagic.size(), '\0');
  read(magic.data(), magic.size());
  if (magic != kFstMagic) throw Error("the data does not begin as an FST does");
  FstHeader header;
  header.fst_type = ReadName(read);
  header.arc_type = ReadName(read);
  const auto version = ReadRaw<int32_t>(read);
  const auto flags = ReadRaw<int32_t>(read);
  header.aligned = (flags & kIsAligned) != 0 || version == kAlignedConstVersion;
  ReadRaw<uint64_t>(read);  // Properties, which are not trusted.
  header.start = ReadRaw<int64_t>(read);
  header.state_count = ReadRaw<int64_t>(read);
  header.arc_count = ReadRaw<int64_t>(read);
  if ((flags & kHasInputSymbols) != 0) SkipSymbolTable(read);
  if ((flags & kHasOutputSymbols) != 0) SkipSymbolTable(read);
  return header;
}

void RequireStandardGraph(const FstHeader& header) {
  if (header.arc_type != "standard") {
    throw Error("the graph has {} arcs, not standard ones; convert it with fstmap",
                Printable(header.arc_type));
  }
  if (header.fst_type != "vector" && header.fst_type != "const") {
    throw Error("the graph is of type {}; convert it with fstconvert --fst_type=const",
                Printable(header.fst_type));
  }
}

std::string VectorFstHeader(std::string_view arc_type, int64_t start, int64_t state_count,
                            const VectorFstExtras& extras) {
  std::string bytes(kFstMagic);
  AppendName("vector", bytes);
  AppendName(arc_type, bytes);
  AppendRaw(kVectorVersion, bytes);
  AppendRaw<int32_t>(extras.symbols != nullptr ? kHasInputSymbols | kHasOutputSymbols : 0, bytes);
  AppendRaw(kVectorProperties | (extras.input_sorted ? kInputSorted : 0) |
                (extras.output_sorted ? kOutputSorted : 0),
            bytes);
  AppendRaw(start, bytes);
  AppendRaw(state_count, bytes);
  AppendRaw(int64_t{0}, bytes);  // Arcs, which only a const file counts.
  if (extras.symbols != nullptr) {
    AppendSymbolTable(*extras.symbols, bytes);
    AppendSymbolTable(*extras.symbols, bytes);
  }
  return bytes;
}

}  // namespace hearken
