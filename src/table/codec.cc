#include "table/codec.h"

#include <algorithm>

#include "base/strings.h"
#include "io/limits.h"
#include "io/text-encoding.h"
#include "table/encoding.h"

namespace hearken {
namespace {

// The words up to the end of the line. They point into `line`.
std::vector<std::string_view> ReadWordsOfLine(Input& input, std::string& line) {
  input.ReadTypedLine(line);
  RequireUtf8(line);
  return SplitWords(line);
}

std::string ReadOnlyWord(Input& input, std::string_view expected) {
  std::string line;
  const std::vector<std::string_view> words = ReadWordsOfLine(input, line);
  if (words.empty()) throw Error("expected {} but the line ends", expected);
  if (words.size() > 1) {
    throw Error("expected {} alone but found '{}'", expected, Printable(Trim(line)));
  }
  return std::string(words[0]);
}

template <typename T>
T ToNumber(std::string_view word, std::string_view expected) {
  const std::optional<T> value = ParseNumber<T>(word);
  if (!value) throw Error("expected {} but found '{}'", expected, Printable(word));
  return *value;
}

int32_t ReadIntegerCount(Input& input) {
  const int32_t count = ReadSize(input);
  if (count > kMostRows) RefuseExcess(kMostRows, "integers in a vector");
  return count;
}

void WriteWord(Output& output, std::string_view word) {
  if (word.empty() || std::any_of(word.begin(), word.end(), IsSpace)) {
    throw Error("cannot write '{}' as one word", Printable(word));
  }
  output.Write(word);
}

}  // namespace

Input OpenObject(const std::string& name) {
  Input input(name);
  input.DecodeByMark();
  const std::string_view start = input.PeekBytes(3);
  input.Skip(start.size() - WithoutByteOrderMark(start).size());
  return input;
}

Matrix Codec<Matrix>::Read(Input& input) { return ReadMatrix(input, ReadBinaryMark(input)); }

void Codec<Matrix>::Write(Output& output, bool binary, const Matrix& value) {
  WriteBinaryMark(output, binary);
  WriteMatrix(output, binary, value);
}

DoubleMatrix Codec<DoubleMatrix>::Read(Input& input) {
  return ReadDoubleMatrix(input, ReadBinaryMark(input));
}

void Codec<DoubleMatrix>::Write(Output& output, bool binary, const DoubleMatrix& value) {
  WriteBinaryMark(output, binary);
  WriteDoubleMatrix(output, binary, value);
}

std::vector<float> Codec<std::vector<float>>::Read(Input& input) {
  return ReadVector(input, ReadBinaryMark(input));
}

void Codec<std::vector<float>>::Write(Output& output, bool binary,
                                      const std::vector<float>& value) {
  WriteBinaryMark(output, binary);
  WriteVector(output, binary, value);
}

std::vector<int32_t> Codec<std::vector<int32_t>>::Read(Input& input) {
  std::vector<int32_t> values;
  if (ReadBinaryMark(input)) {
    for (int32_t left = ReadIntegerCount(input); left > 0; --left) {
      values.push_back(ReadInt(input, true));
    }
    return values;
  }
  // An empty entry would end its line; this could as well be the start of a binary one.
  if (input.Peek() == Input::kEnd) {
    throw Error("the data is cut short after the key; make or copy the file again");
  }
  std::string line;
  const std::vector<std::string_view> words = ReadWordsOfLine(input, line);
  const size_t brackets = words.size() > 1 && words.front() == "[" && words.back() == "]" ? 1 : 0;
  values.reserve(words.size());
  for (size_t i = brackets; i + brackets < words.size(); ++i) {
    values.push_back(ToNumber<int32_t>(words[i], "a whole number"));
  }
  return values;
}

void Codec<std::vector<int32_t>>::Write(Output& output, bool binary,
                                        const std::vector<int32_t>& value) {
  WriteBinaryMark(output, binary);
  if (binary) WriteInt(output, true, static_cast<int32_t>(value.size()));
  for (const int32_t element : value) WriteInt(output, binary, element);
  if (!binary) output.Put('\n');
}

PackedIntegers Codec<PackedIntegers>::Read(Input& input) {
  if (!ReadBinaryMark(input)) return {Codec<std::vector<int32_t>>::Read(input)};
  return {ReadArray<int32_t>(input, ReadIntegerCount(input))};
}

void Codec<PackedIntegers>::Write(Output& output, bool binary, const PackedIntegers& value) {
  WriteBinaryMark(output, binary);
  if (binary) {
    WriteInt(output, true, static_cast<int32_t>(value.size()));
    return output.Write(value.data(), value.size() * sizeof(int32_t));
  }
  output.Write("[ ");
  for (const int32_t element : value) WriteInt(output, false, element);
  output.Write("]\n");
}

int32_t Codec<int32_t>::Read(Input& input) {
  if (ReadBinaryMark(input)) return ReadInt(input, true);
  return ToNumber<int32_t>(ReadOnlyWord(input, "a whole number"), "a whole number");
}

void Codec<int32_t>::Write(Output& output, bool binary, const int32_t& value) {
  WriteBinaryMark(output, binary);
  WriteInt(output, binary, value);
  if (!binary) output.Put('\n');
}

float Codec<float>::Read(Input& input) {
  if (ReadBinaryMark(input)) return ReadFloat(input, true);
  return ToNumber<float>(ReadOnlyWord(input, "a number"), "a number");
}

void Codec<float>::Write(Output& output, bool binary, const float& value) {
  WriteBinaryMark(output, binary);
  WriteFloat(output, binary, value);
  if (!binary) output.Put('\n');
}

// Words are stored as text, even in a binary archive.

std::string Codec<std::string>::Read(Input& input) { return ReadOnlyWord(input, "a word"); }

void Codec<std::string>::Write(Output& output, bool /*binary*/, const std::string& value) {
  WriteWord(output, value);
  output.Put('\n');
}

std::vector<std::string> Codec<std::vector<std::string>>::Read(Input& input) {
  std::string line;
  input.ReadTypedLine(line);
  RequireUtf8(line);
  const std::vector<std::string_view> words = SplitText(line);
  return {words.begin(), words.end()};
}

void Codec<std::vector<std::string>>::Write(Output& output, bool /*binary*/,
                                            const std::vector<std::string>& value) {
  for (const std::string& word : value) {
    WriteWord(output, word);
    output.Put(' ');
  }
  output.Put('\n');
}

}  // namespace hearken
