#include "io/compressed-matrix.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/encoding.h"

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
    const float fraction = std::clamp((value - least) / range, 0.0F, 1.0F);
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

// Writes four strictly increasing codes. Reorders `column`.
void ChooseMarks(std::vector<float>& column, const Scale& scale, uint16_t* codes) {
  const size_t size = column.size();
  std::array<size_t, kMarks> ranks{0, 1, 2, 3};
  if (size > kMarks) ranks = {0, size / 4, size / 4 * 3, size - 1};
  int previous = -1;
  size_t placed = 0;
  for (int i = 0; i < kMarks; ++i) {
    int code = 0;
    if (ranks[i] < size) {
      const auto rest = column.begin() + placed;
      const auto mark = column.begin() + ranks[i];
      if (mark == rest) {
        std::iter_swap(mark, std::min_element(rest, column.end()));
      } else if (mark + 1 == column.end()) {
        std::iter_swap(mark, std::max_element(rest, column.end()));
      } else {
        std::nth_element(rest, mark, column.end());
      }
      placed = ranks[i] + 1;
      code = scale.Encode(*mark, kWordTop);
    }
    previous = std::min(std::max(code, previous + 1), kWordTop - (kMarks - 1 - i));
    codes[i] = previous;
  }
}

uint8_t EncodeBetweenMarks(float value, const Marks& marks) {
  const int part = (value >= marks[1]) + (value >= marks[2]);
  const int steps = kMarkCodes[part + 1] - kMarkCodes[part];
  const float fraction = (value - marks[part]) / (marks[part + 1] - marks[part]);
  const double step = fraction * static_cast<float>(steps) + 0.5;
  // Two marks can round to one float, which leaves no finite fraction.
  const int whole = std::abs(step) < 0x1p31 ? static_cast<int>(step) : 0;
  return kMarkCodes[part] + std::clamp(whole, 0, steps);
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
    std::vector<float> column(rows());
    uint8_t* next = bytes_.data();
    for (int col = 0; col < matrix.cols(); ++col) {
      for (int row = 0; row < matrix.rows(); ++row) column[row] = matrix(row, col);
      uint16_t* codes = words_.data() + static_cast<size_t>(col) * kMarks;
      ChooseMarks(column, scale, codes);
      const Marks marks = scale.DecodeMarks(codes);
      for (int row = 0; row < matrix.rows(); ++row) {
        *next++ = EncodeBetweenMarks(matrix(row, col), marks);
      }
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
