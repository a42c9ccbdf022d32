#include "table/matrix-io.h"

#include <algorithm>
#include <charconv>
#include <type_traits>

#include "base/strings.h"
#include "io/limits.h"
#include "table/compressed-matrix.h"
#include "table/encoding.h"

namespace hearken {
namespace {

template <typename T, typename Stored>
std::vector<T> ReadConverted(Input& input, size_t count) {
  std::vector<Stored> stored = ReadArray<Stored>(input, count);
  if constexpr (std::is_same_v<T, Stored>) {
    return stored;
  } else {
    return {stored.begin(), stored.end()};
  }
}

// `token` starts with F for float or D for double.
template <typename T>
std::vector<T> ReadValues(Input& input, std::string_view token, size_t count) {
  return token[0] == 'F' ? ReadConverted<T, float>(input, count)
                         : ReadConverted<T, double>(input, count);
}

std::string ReadKindToken(Input& input, std::string_view expected) {
  if (input.Peek() == sizeof(int32_t)) {
    throw Error("expected a {} but found whole numbers; check the order of the arguments",
                expected);
  }
  return ReadToken(input, true);
}

Error WrongKind(std::string_view expected, std::string_view token) {
  const bool is_vector = token == "FV" || token == "DV";
  if (is_vector || token == "FM" || token == "DM" || CompressedMatrix::IsFormat(token)) {
    return Error("expected a {} but found a {}; check the order of the arguments", expected,
                 is_vector ? "vector" : "matrix");
  }
  return Error("expected a {} but found '{}'; the data is damaged or of another kind", expected,
               Printable(token));
}

bool EndsNumber(int c) { return IsSpace(c) || c == ']' || c == ';' || c == Input::kEnd; }

template <typename T>
T ReadTextValue(Input& input) {
  const std::string_view ahead = input.PeekSome();
  T value;
  const auto [end, error] = std::from_chars(ahead.data(), ahead.data() + ahead.size(), value);
  if (error == std::errc() && end < ahead.data() + ahead.size() && EndsNumber(*end)) {
    input.Skip(end - ahead.data());
    return value;
  }
  // The number straddles two buffers, is spelt unusually or is none.
  constexpr size_t kLongestNumber = 1000;
  std::string word;
  while (!EndsNumber(input.Peek()) && word.size() <= kLongestNumber) {
    word += static_cast<char>(input.Get());
  }
  const std::optional<T> parsed =
      word.size() <= kLongestNumber ? ParseNumber<T>(word) : std::nullopt;
  if (!parsed) throw Error("expected a number or ']' but found '{}'", Printable(word));
  return *parsed;
}

// Reads "[ ... ]", calling `end_row` at each line end or semicolon and at the bracket.
template <typename T, typename EndRow>
void ReadBracketed(Input& input, std::string_view expected, int64_t longest_row,
                   std::vector<T>& values, const EndRow& end_row) {
  const int first = PeekAfterSpace(input);
  if (first != '[' && first != Input::kEnd) {
    std::string spill;
    const std::string_view word = ReadWord(input, spill);
    const bool is_location = word.find_first_of(":/") != std::string_view::npos;
    throw Error("expected the '[' of a {} but found '{}'{}", expected, Printable(word),
                is_location ? "; read a list of files with scp:" : "");
  }
  input.Get();
  int64_t row_length = 0;
  for (size_t spaces = 0;;) {
    const int c = input.Peek();
    if (c == Input::kEnd) {
      throw Error("the data is cut short before the end of a {}; make or copy the file again",
                  expected);
    }
    if (!EndsNumber(c)) {
      if (++row_length > longest_row) RefuseExcess(longest_row, "numbers in a row");
      values.push_back(ReadTextValue<T>(input));
      spaces = 0;
      continue;
    }
    if (++spaces > kLongestLine) RefuseExcess(kLongestLine, "bytes of white space");
    input.Skip(1);
    if (c == '\n' || c == '\r' || c == ';' || c == ']') {
      end_row();
      row_length = 0;
    }
    if (c == ']') return;
  }
}

template <typename T>
BasicMatrix<T> ReadTextMatrix(Input& input) {
  std::vector<T> values;
  size_t rows = 0;
  size_t cols = 0;
  ReadBracketed(input, "matrix", kMostColumns, values, [&] {
    const size_t length = values.size() - rows * cols;
    if (length == 0) return;
    if (rows > 0 && length != cols) {
      throw Error("row {} of the matrix has {} values, but the rows before it have {}", rows + 1,
                  length, cols);
    }
    cols = length;
    CheckMatrixSize(++rows, cols);
  });
  return {static_cast<int>(rows), static_cast<int>(cols), std::move(values)};
}

template <typename T>
BasicMatrix<T> ReadAnyMatrix(Input& input, bool binary) {
  if (!binary) return ReadTextMatrix<T>(input);
  const std::string token = ReadKindToken(input, "matrix");
  if (CompressedMatrix::IsFormat(token)) {
    Matrix matrix = CompressedMatrix::ReadAfterToken(input, token).Decompress();
    if constexpr (std::is_same_v<T, float>) {
      return matrix;
    } else {
      return {matrix.rows(), matrix.cols(), {matrix.values().begin(), matrix.values().end()}};
    }
  }
  if (token != "FM" && token != "DM") throw WrongKind("matrix", token);
  const int rows = ReadSize(input);
  const int cols = ReadSize(input);
  // Rows without columns cost no bytes, so nothing vouches for their number.
  if (cols == 0) return {};
  CheckMatrixSize(rows, cols);
  return {rows, cols, ReadValues<T>(input, token, static_cast<size_t>(rows) * cols)};
}

template <typename T>
void WriteAnyMatrix(Output& output, bool binary, BasicView<const T> matrix) {
  // In Kaldi, a matrix without rows has no columns either.
  if (matrix.empty()) matrix = {};
  if (binary) {
    WriteToken(output, std::is_same_v<T, float> ? "FM" : "DM");
    WriteInt(output, true, matrix.rows());
    WriteInt(output, true, matrix.cols());
    if (matrix.stride() == matrix.cols()) {
      return output.Write(matrix.data(), matrix.size() * sizeof(T));
    }
    for (int row = 0; row < matrix.rows(); ++row) {
      output.Write(matrix.Row(row).data(), matrix.Row(row).size_bytes());
    }
    return;
  }
  output.Write(matrix.empty() ? " [ " : " [");
  for (int row = 0; row < matrix.rows(); ++row) {
    output.Write("\n  ");
    for (const T value : matrix.Row(row)) WriteNumberText(output, value);
  }
  output.Write("]\n");
}

struct Span {
  int first;
  int count;
};

Span ParseSpan(std::string_view text, int size, int overhang, std::string_view unit) {
  if (text.empty() || text == ":") return {0, size};
  const size_t colon = text.find(':');
  const int first = ParseNumber<int>(text.substr(0, colon)).value_or(-1);
  const int last = ParseNumber<int>(text.substr(colon + 1)).value_or(-1);
  if (colon == std::string_view::npos || first < 0 || last < first) {
    throw Error("'{}' is not a range; write first:last, counting from 0", Printable(text));
  }
  if (first >= size || last - overhang >= size) {
    throw Error("the range {} does not fit the {} {} that there are", text, size, unit);
  }
  return {first, std::min(last, size - 1) - first + 1};
}

constexpr int kRowOverhang = 3;

template <typename T>
BasicMatrix<T> SelectBlock(const BasicMatrix<T>& matrix, std::string_view range) {
  const size_t comma = std::min(range.find(','), range.size());
  const Span rows = ParseSpan(range.substr(0, comma), matrix.rows(), kRowOverhang, "rows");
  const Span cols =
      ParseSpan(range.substr(std::min(comma + 1, range.size())), matrix.cols(), 0, "columns");
  return BasicMatrix<T>(matrix.View().Rows(rows.first, rows.count).Cols(cols.first, cols.count));
}

}  // namespace

Matrix ReadMatrix(Input& input, bool binary) { return ReadAnyMatrix<float>(input, binary); }

DoubleMatrix ReadDoubleMatrix(Input& input, bool binary) {
  return ReadAnyMatrix<double>(input, binary);
}

std::vector<float> ReadVector(Input& input, bool binary) {
  if (!binary) {
    std::vector<float> values;
    size_t first_row = 0;
    ReadBracketed(input, "vector", kMostRows, values, [&] {
      if (first_row == 0) first_row = values.size();
      if (values.size() > first_row) throw WrongKind("vector", "FM");
    });
    return values;
  }
  const std::string token = ReadKindToken(input, "vector");
  if (token != "FV" && token != "DV") throw WrongKind("vector", token);
  return ReadValues<float>(input, token, ReadSize(input));
}

void WriteMatrix(Output& output, bool binary, ConstMatrixView matrix) {
  WriteAnyMatrix(output, binary, matrix);
}

void WriteDoubleMatrix(Output& output, bool binary, const DoubleMatrix& matrix) {
  WriteAnyMatrix(output, binary, matrix.View());
}

void WriteVector(Output& output, bool binary, std::span<const float> vector) {
  if (binary) {
    WriteToken(output, "FV");
    WriteInt(output, true, static_cast<int32_t>(vector.size()));
    return output.Write(vector.data(), vector.size_bytes());
  }
  output.Write(" [ ");
  for (const float value : vector) WriteNumberText(output, value);
  output.Write("]\n");
}

Matrix SelectRange(const Matrix& matrix, std::string_view range) {
  return SelectBlock(matrix, range);
}

DoubleMatrix SelectRange(const DoubleMatrix& matrix, std::string_view range) {
  return SelectBlock(matrix, range);
}

std::vector<float> SelectRange(const std::vector<float>& vector, std::string_view range) {
  const Span span = ParseSpan(range, static_cast<int>(vector.size()), kRowOverhang, "values");
  return {vector.begin() + span.first, vector.begin() + span.first + span.count};
}

}  // namespace hearken
