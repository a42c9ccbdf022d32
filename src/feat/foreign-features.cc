#include "feat/foreign-features.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "table/encoding.h"

namespace hearken {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint16_t kHtkBaseKind = 0x3F;
constexpr uint16_t kHtkCompressed = 0x400;
constexpr uint16_t kHtkChecksum = 0x1000;
constexpr int kSphinxDim = 13;

uint32_t Swap(uint32_t word) { return __builtin_bswap32(word); }

void SwapAll(std::span<float> values) {
  for (float& value : values) value = std::bit_cast<float>(Swap(std::bit_cast<uint32_t>(value)));
}

uint32_t ReadBigEndian(Input& input) { return Swap(ReadRaw<uint32_t>(input)); }

Matrix ReadFloats(Input& input, int rows, int cols, bool big_endian) {
  std::vector<float> values = ReadArray<float>(input, static_cast<size_t>(rows) * cols);
  if (big_endian) SwapAll(values);
  return {rows, cols, std::move(values)};
}

}  // namespace

HtkFeatures Codec<HtkFeatures>::Read(Input& input) {
  const auto rows = static_cast<int32_t>(ReadBigEndian(input));
  const auto frame_shift = static_cast<int32_t>(ReadBigEndian(input));
  const uint32_t size_and_kind = ReadBigEndian(input);
  const int row_bytes = static_cast<int16_t>(size_and_kind >> 16);
  const uint16_t kind = size_and_kind & 0xFFFF;
  // Waveforms (0), integer reflection coefficients (5) and codebook indices (10) are not floats.
  const int base_kind = kind & kHtkBaseKind;
  if (rows < 0 || row_bytes <= 0 || base_kind == 0 || base_kind == 5 || base_kind == 10 ||
      ((kind & kHtkCompressed) == 0 && row_bytes % sizeof(float) != 0)) {
    throw Error("these are not HTK features: the header claims {} frames of {} bytes, of kind {}",
                rows, row_bytes, base_kind);
  }
  if ((kind & kHtkCompressed) != 0) {
    throw Error("these HTK features are compressed; write them with SAVECOMPRESSED = F");
  }
  HtkFeatures htk{ReadFloats(input, rows, row_bytes / sizeof(float), true), frame_shift,
                  static_cast<uint16_t>(kind & ~kHtkChecksum)};
  if ((kind & kHtkChecksum) != 0) ReadRaw<uint16_t>(input);
  return htk;
}

void Codec<HtkFeatures>::Write(Output& output, bool binary, const HtkFeatures& value) {
  if (!binary) throw Error("HTK features have no text form; remove ',t' from the specifier");
  const uint32_t row_bytes = value.feats.cols() * sizeof(float);
  if (row_bytes > INT16_MAX) {
    throw Error("{} columns are too many for the HTK format", value.feats.cols());
  }
  const uint32_t header[] = {Swap(value.feats.rows()), Swap(value.frame_shift),
                             Swap(row_bytes << 16 | value.kind)};
  output.Write(header, sizeof header);
  Matrix swapped = value.feats;
  SwapAll(swapped.values());
  output.Write(swapped.data(), swapped.size() * sizeof(float));
}

SphinxFeatures Codec<SphinxFeatures>::Read(Input& input) {
  // Nothing marks the byte order. In the wrong one, the count is huge or not of whole frames.
  const uint32_t big = ReadBigEndian(input);
  const uint32_t little = Swap(big);
  const bool big_endian = big % kSphinxDim == 0 && (big <= little || little % kSphinxDim != 0);
  const uint32_t count = big_endian ? big : little;
  if (count % kSphinxDim != 0) {
    throw Error("these are not Sphinx cepstra: {} values do not make frames of {}",
                std::min(big, little), kSphinxDim);
  }
  return {ReadFloats(input, count / kSphinxDim, kSphinxDim, big_endian)};
}

}  // namespace hearken
