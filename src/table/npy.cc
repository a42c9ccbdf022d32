#include "table/npy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/strings.h"
#include "io/limits.h"
#include "table/encoding.h"

namespace hearken {
namespace {

std::string ReadHeader(Input& input) {
  constexpr std::string_view kMagic = "\x93NUMPY";
  if (input.PeekBytes(kMagic.size()) != kMagic) {
    throw Error("it is not a .npy file{}; save each matrix with numpy.save",
                input.PeekBytes(2) == "PK" ? " but a zip, as .npz and .pt files are" : "");
  }
  unsigned char start[8];
  input.Read(start, sizeof(start));
  uint32_t size = 0;
  input.Read(&size, start[6] == 1 ? 2 : 4);
  constexpr uint32_t kLongestHeader = 64 << 10;
  if (size > kLongestHeader) RefuseExcess(kLongestHeader, "bytes in the header");
  std::string text(size, '\0');
  input.Read(text.data(), size);
  return text;
}

// The header is a Python dictionary. Returns what follows a key's colon.
std::string_view After(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    throw Error("its header lacks {}; save it again with numpy.save", key);
  }
  return Trim(header.substr(colon + 1));
}

std::vector<int> ParseShape(std::string_view text) {
  text = text.substr(0, text.find(')') + 1);
  std::vector<int> shape;
  if (text.size() > 2) {
    for (const std::string_view part : Split(text.substr(1, text.size() - 2), ',')) {
      if (!Trim(part).empty()) shape.push_back(ParseNumber<int>(Trim(part)).value_or(-1));
    }
  }
  if (shape.size() == 3 && std::min(shape[0], shape[1]) <= 1) {
    const auto single = std::find(shape.begin(), shape.begin() + 2, 1);
    if (single != shape.begin() + 2) shape.erase(single);
  }
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) {
    throw Error("its shape is {}, not (frames, tokens); save each utterance by itself",
                Printable(text));
  }
  return shape;
}

float FromHalf(uint16_t bits) {
  constexpr uint32_t kInfinity = 0x7c00;
  const uint32_t magnitude = bits & 0x7fffU;
  // Scaling corrects the exponent's bias, for subnormal numbers too.
  const float value = magnitude < kInfinity ? std::bit_cast<float>(magnitude << 13) * 0x1p112F
                                            : std::bit_cast<float>(magnitude << 13 | 0x7f800000U);
  return bits == magnitude ? value : -value;
}

template <typename Stored>
std::vector<float> ReadValues(Input& input, size_t count, bool big_endian) {
  std::vector<Stored> stored = ReadArray<Stored>(input, count);
  if (big_endian) {
    for (Stored& value : stored) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  }
  if constexpr (std::is_same_v<Stored, float>) {
    return stored;
  } else if constexpr (std::is_same_v<Stored, double>) {
    return {stored.begin(), stored.end()};
  } else {
    std::vector<float> values(count);
    std::ranges::transform(stored, values.begin(), FromHalf);
    return values;
  }
}

}  // namespace

Matrix ReadNpy(Input& input) {
  const std::string header = ReadHeader(input);
  const std::vector<int> shape = ParseShape(After(header, "shape"));
  const int cols = shape[1];
  const int rows = cols > 0 ? shape[0] : 0;  // No bytes would vouch for their number.
  CheckMatrixSize(rows, cols);
  const size_t count = static_cast<size_t>(rows) * cols;

  const std::string_view type = After(header, "descr").substr(0, 5);
  const auto is = [&](std::string_view name) {
    return type.size() == 5 && type.substr(2, 2) == name;
  };
  const bool big_endian = type.find('>') != std::string_view::npos;
  if (!is("f2") && !is("f4") && !is("f8")) {
    throw Error("its type is {}; save it as float16, float32 or float64", Printable(type));
  }
  std::vector<float> values = is("f2")   ? ReadValues<uint16_t>(input, count, big_endian)
                              : is("f4") ? ReadValues<float>(input, count, big_endian)
                                         : ReadValues<double>(input, count, big_endian);
  if (input.Peek() != Input::kEnd) {
    throw Error("more data follows its matrix; save each utterance in a file of its own");
  }
  if (!After(header, "fortran_order").starts_with("True")) return {rows, cols, std::move(values)};
  Matrix matrix(rows, cols);
  for (size_t i = 0; i < count; ++i) {
    matrix(static_cast<int>(i % rows), static_cast<int>(i / rows)) = values[i];
  }
  return matrix;
}

}  // namespace hearken
