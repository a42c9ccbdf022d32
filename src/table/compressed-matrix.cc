#include "table/compressed-matrix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "io/limits.h"
#include "table/encoding.h"

// The mix of float and double in the arithmetic is part of the format: any other rounding would
// change some stored bytes or decoded values from Kaldi's.

namespace hearken {
namespace {

constexpr std::array<std::string_view, 3> kTokens{"CM", "CM2", "CM3"};  // In order of Format.
constexpr int kWordTop = 65535;
constexpr int kByteTop = 255;

// A column is mapped linearly between four marks: its least value, its two quartiles and its
// greatest value. These are their codes.
constexpr int kMarks = 4;
constexpr std::array<int, kMarks> kMarkCodes{0, 64, 192, 255};
using Marks = std::array<float, kMarks>;

// Evenly spaced codes.
struct Scale {
  int Encode(float value, int top) const {
    // Floats from 0 up are ordered as their bits are, and clamping those vectorises.
    const int32_t bits = std::bit_cast<int32_t>((value - least) / range);
    const auto fraction =
        std::bit_cast<float>(std::min(std::max(bits, 0), std::bit_cast<int32_t>(1.0F)));
    return static_cast<int>(fraction * static_cast<float>(top) + 0.499);
  }

  template <typename Code>
  std::vector<Code> EncodeAll(ConstMatrixView matrix, int top) const {
    std::vector<Code> codes(matrix.size());
    Code* next = codes.data();
    for (int row = 0; row < matrix.rows(); ++row) {
      for (const float value : matrix.Row(row)) *next++ = Encode(value, top);
    }
    return codes;
  }

  template <typename Code>
  void DecodeAll(const std::vector<Code>& codes, int top, float* values) const {
    const auto step = static_cast<float>(range * (1.0 / top));
    const float base = least;
    for (size_t i = 0; i < codes.size(); ++i) values[i] = base + codes[i] * step;
  }

  Marks DecodeMarks(const uint16_t* codes) const {
    Marks marks;
    for (int i = 0; i < kMarks; ++i) marks[i] = least + range * (1.0F / kWordTop) * codes[i];
    return marks;
  }

  float least;
  float range;
};

Scale ChooseScale(ConstMatrixView matrix, int method) {
  if (method == CompressedMatrix::kTwoByteInteger) return {-32768, kWordTop};
  if (method == CompressedMatrix::kOneByteInteger) return {0, kByteTop};
  if (method == CompressedMatrix::kOneByteZeroOne) return {0, 1};
  float least = matrix(0, 0);
  float greatest = least;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (const float value : matrix.Row(row)) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  if (greatest == least) greatest = static_cast<float>(least + (1.0 + std::abs(least)));
  return {least, greatest - least};
}

using ByteCounts = std::array<uint32_t, kByteTop + 1>;

// The byte that has this rank among those counted; `rank` becomes its rank among its equals.
int TakeByteOfRank(const ByteCounts& counts, size_t& rank) {
  int byte = 0;
  while (rank >= counts[byte]) rank -= counts[byte++];
  return byte;
}

// The codes that sorting would put first, at the quartiles and last. Counting by the high byte
// and then by the low one has none of the branches that make selection by comparison slow.
std::array<int, kMarks> FindQuartiles(std::span<const uint16_t> codes) {
  ByteCounts high_counts{};
  uint16_t least = kWordTop;
  uint16_t greatest = 0;
  for (const uint16_t code : codes) {
    ++high_counts[code >> 8];
    least = std::min(least, code);
    greatest = std::max(greatest, code);
  }
  const auto code_of_rank = [&](size_t rank) {
    const int high = TakeByteOfRank(high_counts, rank);
    ByteCounts low_counts{};
    for (const uint16_t code : codes) low_counts[code & 0xFF] += code >> 8 == high;
    return high << 8 | TakeByteOfRank(low_counts, rank);
  };
  return {least, code_of_rank(codes.size() / 4), code_of_rank(codes.size() / 4 * 3), greatest};
}

// Writes the four strictly increasing codes of a column's marks.
void ChooseMarks(std::span<const uint16_t> column, uint16_t* marks) {
  std::array<int, kMarks> codes{};
  if (column.size() > kMarks) {
    codes = FindQuartiles(column);
  } else {
    std::partial_sort_copy(column.begin(), column.end(), codes.begin(), codes.end());
  }
  int previous = -1;
  for (int i = 0; i < kMarks; ++i) {
    previous = std::min(std::max(codes[i], previous + 1), kWordTop - (kMarks - 1 - i));
    marks[i] = previous;
  }
}

// Written without branches or look-ups, so that it vectorises.
void EncodeBetweenMarks(std::span<const float> column, const Marks& marks, uint8_t* codes) {
  const float least = marks[0];
  const float lower = marks[1];
  const float upper = marks[2];
  const float greatest = marks[3];
  for (size_t i = 0; i < column.size(); ++i) {
    const float value = column[i];
    const int32_t past_lower = -static_cast<int32_t>(value >= lower);
    const int32_t past_upper = -static_cast<int32_t>(value >= upper);
    const auto choose = [&]<typename T>(T first, T second, T third) {
      return std::bit_cast<T>((std::bit_cast<int32_t>(first) & ~past_lower) |
                              (std::bit_cast<int32_t>(second) & past_lower & ~past_upper) |
                              (std::bit_cast<int32_t>(third) & past_upper));
    };
    const int first_code = choose(kMarkCodes[0], kMarkCodes[1], kMarkCodes[2]);
    const int steps = choose(kMarkCodes[1], kMarkCodes[2], kMarkCodes[3]) - first_code;
    const float from = choose(least, lower, upper);
    const float fraction = (value - from) / (choose(lower, upper, greatest) - from);
    const float step = fraction * static_cast<float>(steps);
    // Two marks can round to one float, which leaves no finite step; that counts as 0.
    const int32_t is_usable = -static_cast<int32_t>(std::abs(step) < 0x1p31F);
    const double usable_step = std::bit_cast<float>(std::bit_cast<int32_t>(step) & is_usable);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the format's rounding; negatives become 0.
    const auto whole = static_cast<int>(usable_step + 0.5);
    codes[i] = first_code + std::min(std::max(whole, 0), steps);
  }
}

std::array<float, kByteTop + 1> ValuesOfCodes(const Marks& marks) {
  std::array<float, kByteTop + 1> values;
  values[0] = marks[0];
  for (int part = 0; part + 1 < kMarks; ++part) {
    const int steps = kMarkCodes[part + 1] - kMarkCodes[part];
    const float width = marks[part + 1] - marks[part];
    for (int step = 1; step <= steps; ++step) {
      values[kMarkCodes[part] + step] =
          static_cast<float>(marks[part] + width * static_cast<float>(step) * (1.0 / steps));
    }
  }
  return values;
}

}  // namespace

CompressedMatrix::CompressedMatrix(ConstMatrixView matrix, int method) {
  if (method < kAutomatic || method > kOneByteZeroOne) {
    throw UsageError("--compression-method must be from 1 to 7, not {}", method);
  }
  if (matrix.empty()) return;
  if (method == kAutomatic) method = matrix.rows() > 8 ? kSpeechFeature : kTwoByte;
  const Scale scale = ChooseScale(matrix, method);
  if (!AllFinite(matrix) || !std::isfinite(scale.range)) {
    throw Error("a matrix with NaN or infinite values cannot be compressed; use --compress=false");
  }
  header_ = {scale.least, scale.range, matrix.rows(), matrix.cols()};
  if (method == kTwoByte || method == kTwoByteInteger) {
    format_ = Format::kTwoByte;
    words_ = scale.EncodeAll<uint16_t>(matrix, kWordTop);
  } else if (method != kSpeechFeature) {
    format_ = Format::kOneByte;
    bytes_ = scale.EncodeAll<uint8_t>(matrix, kByteTop);
  } else {
    words_.resize(static_cast<size_t>(cols()) * kMarks);
    bytes_.resize(matrix.size());
    Matrix column(1, rows());
    for (int col = 0; col < matrix.cols(); ++col) {
      for (int row = 0; row < matrix.rows(); ++row) column.data()[row] = matrix(row, col);
      uint16_t* marks = words_.data() + static_cast<size_t>(col) * kMarks;
      ChooseMarks(scale.EncodeAll<uint16_t>(column, kWordTop), marks);
      EncodeBetweenMarks(column.values(), scale.DecodeMarks(marks),
                         bytes_.data() + col * column.size());
    }
  }
}

bool CompressedMatrix::IsFormat(std::string_view token) {
  return std::find(kTokens.begin(), kTokens.end(), token) != kTokens.end();
}

CompressedMatrix CompressedMatrix::ReadAfterToken(Input& input, std::string_view token) {
  HEARKEN_CHECK(IsFormat(token));
  CompressedMatrix matrix;
  matrix.format_ =
      static_cast<Format>(std::find(kTokens.begin(), kTokens.end(), token) - kTokens.begin());
  input.Read(&matrix.header_, sizeof(Header));
  if (matrix.rows() < 0 || matrix.cols() < 0) {
    throw Error("found a matrix of {}x{}; the data is damaged", matrix.rows(), matrix.cols());
  }
  if (matrix.cols() == 0) {
    // Kaldi writes an empty matrix with four zero bytes too many.
    constexpr std::string_view kSurplus("\0\0\0\0", 4);
    if (input.PeekBytes(kSurplus.size()) == kSurplus) input.Skip(kSurplus.size());
    return {};
  }
  CheckMatrixSize(matrix.rows(), matrix.cols());
  const size_t size = static_cast<size_t>(matrix.rows()) * matrix.cols();
  if (matrix.format_ == Format::kTwoByte) {
    matrix.words_ = ReadArray<uint16_t>(input, size);
    return matrix;
  }
  if (matrix.format_ == Format::kQuartiles) {
    matrix.words_ = ReadArray<uint16_t>(input, static_cast<size_t>(matrix.cols()) * kMarks);
  }
  matrix.bytes_ = ReadArray<uint8_t>(input, size);
  return matrix;
}

void CompressedMatrix::Write(Output& output) const {
  WriteToken(output, kTokens[static_cast<int>(format_)]);
  output.Write(&header_, sizeof header_);
  output.Write(words_.data(), words_.size() * sizeof(uint16_t));
  output.Write(bytes_.data(), bytes_.size());
}

Matrix CompressedMatrix::Decompress() const {
  Matrix matrix(rows(), cols());
  const Scale scale{header_.least, header_.range};
  if (format_ == Format::kTwoByte) {
    scale.DecodeAll(words_, kWordTop, matrix.data());
  } else if (format_ == Format::kOneByte) {
    scale.DecodeAll(bytes_, kByteTop, matrix.data());
  } else {
    const MatrixView view = matrix;
    const uint8_t* next = bytes_.data();
    for (int col = 0; col < view.cols(); ++col) {
      const auto values =
          ValuesOfCodes(scale.DecodeMarks(words_.data() + static_cast<size_t>(col) * kMarks));
      for (int row = 0; row < view.rows(); ++row) view(row, col) = values[*next++];
    }
  }
  return matrix;
}

CompressedMatrix Codec<CompressedMatrix>::Read(Input& input) {
  const bool binary = ReadBinaryMark(input);
  if (!binary || input.Peek() != 'C') return CompressedMatrix(ReadMatrix(input, binary));
  const std::string token = ReadToken(input, true);
  if (!CompressedMatrix::IsFormat(token)) throw Error("expected a compressed matrix");
  return CompressedMatrix::ReadAfterToken(input, token);
}

void Codec<CompressedMatrix>::Write(Output& output, bool binary, const CompressedMatrix& value) {
  WriteBinaryMark(output, binary);
  binary ? value.Write(output) : WriteMatrix(output, false, value.Decompress());
}

}  // namespace hearken
