#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "table/codec.h"

namespace hearken {

// Kaldi's lossy matrix formats, at one or two bytes for each value.
class CompressedMatrix {
 public:
  // The numbers of Kaldi's --compression-method.
  enum Method {
    kAutomatic = 1,   // kSpeechFeature above 8 rows, otherwise kTwoByte.
    kSpeechFeature,   // One byte, spaced by the quartiles of each column.
    kTwoByte,         // From the least value to the greatest.
    kTwoByteInteger,  // -32768 to 32767.
    kOneByte,         // From the least value to the greatest.
    kOneByteInteger,  // 0 to 255.
    kOneByteZeroOne,  // 0 to 1.
  };

  CompressedMatrix() = default;

  // Throws for an unknown method, and for values that are not finite.
  explicit CompressedMatrix(ConstMatrixView matrix, int method = kAutomatic);

  // Whether a binary token names one of the formats.
  static bool IsFormat(std::string_view token);

  // Reads what follows such a token.
  static CompressedMatrix ReadAfterToken(Input& input, std::string_view token);

  // The binary form, token included.
  void Write(Output& output) const;

  int rows() const { return header_.rows; }
  int cols() const { return header_.cols; }
  Matrix Decompress() const;

 private:
  enum class Format { kQuartiles, kTwoByte, kOneByte };

  // As stored.
  struct Header {
    float least = 0;
    float range = 0;
    int32_t rows = 0;
    int32_t cols = 0;
  };

  Format format_ = Format::kQuartiles;
  Header header_;
  std::vector<uint16_t> words_;  // kTwoByte: row-major. kQuartiles: four marks for each column.
  std::vector<uint8_t> bytes_;   // kOneByte: row-major. kQuartiles: column-major.
};

// Reading compresses a matrix that is not stored compressed; text is written decompressed.
HEARKEN_DECLARE_CODEC(CompressedMatrix);

}  // namespace hearken
