#include "table/encoding.h"

#include <array>
#include <bit>
#include <charconv>

#include "base/error.h"
#include "base/strings.h"
#include "io/limits.h"

namespace hearken {
namespace {

static_assert(std::endian::native == std::endian::little, "Kaldi's files are little-endian");

constexpr std::string_view kBinaryMark("\0B", 2);
constexpr int kTextDigits = 7;

Error CutShort(std::string_view expected) {
  return Error("the data is cut short where {} was expected; make or copy the file again",
               expected);
}

// A binary number begins with its size in bytes.
template <typename T>
void WriteSized(Output& output, T value) {
  output.Put(sizeof value);
  output.Write(&value, sizeof value);
}

Error WrongSize(std::string_view expected, int found) {
  if (found == Input::kEnd) return CutShort(expected);
  return Error("expected {} but found the byte 0x{:02X}; the data is damaged or of another kind",
               expected, found);
}

template <typename T>
T ReadNumberText(Input& input, std::string_view expected) {
  if (PeekAfterSpace(input) == Input::kEnd) throw CutShort(expected);
  std::string spill;
  const std::string_view word = ReadWord(input, spill);
  const std::optional<T> value = ParseNumber<T>(word);
  if (!value) throw Error("expected {} but found '{}'", expected, Printable(word));
  return *value;
}

template <typename... Format>
void WriteChars(Output& output, Format... format) {
  std::array<char, 32> text;
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, format...).ptr;
  *end++ = ' ';
  output.Write(text.data(), end - text.data());
}

}  // namespace

bool ReadBinaryMark(Input& input) {
  if (input.Peek() != 0 || input.PeekBytes(kBinaryMark.size()) != kBinaryMark) return false;
  input.Skip(kBinaryMark.size());
  return true;
}

void WriteBinaryMark(Output& output, bool binary) {
  if (binary) output.Write(kBinaryMark);
}

int PeekAfterSpace(Input& input) {
  for (size_t count = 0; IsSpace(input.Peek()); input.Skip(1)) {
    if (++count > kLongestLine) RefuseExcess(kLongestLine, "bytes of white space");
  }
  return input.Peek();
}

std::string_view ReadWord(Input& input, std::string& spill) {
  spill.clear();
  while (true) {
    const std::string_view ahead = input.PeekSome();
    const size_t size =
        std::find_if(ahead.begin(), ahead.end(), [](char c) { return IsSpace(c); }) - ahead.begin();
    input.Skip(size);
    if (size < ahead.size() && spill.empty()) return ahead.substr(0, size);
    spill += ahead.substr(0, size);
    if (spill.size() > kLongestWord) {
      throw Error("found a word of over {} bytes, '{}'; the data is damaged or of another kind",
                  kLongestWord, Printable(spill));
    }
    if (size < ahead.size() || ahead.empty()) return spill;
  }
}

std::string ReadToken(Input& input, bool binary) {
  if ((binary ? input.Peek() : PeekAfterSpace(input)) == Input::kEnd) throw CutShort("a token");
  std::string spill;
  std::string token(ReadWord(input, spill));
  if (input.Get() == Input::kEnd && binary) throw CutShort("the end of a token");
  return token;
}

void ExpectToken(Input& input, bool binary, std::string_view expected) {
  if ((binary ? input.Peek() : PeekAfterSpace(input)) == Input::kEnd) throw CutShort(expected);
  const std::string token = ReadToken(input, binary);
  if (token != expected) throw Error("expected {} but found '{}'", expected, Printable(token));
}

void WriteToken(Output& output, std::string_view token) {
  output.Write(token);
  output.Put(' ');
}

int32_t ReadInt(Input& input, bool binary) {
  if (!binary) return ReadNumberText<int32_t>(input, "a whole number");
  const int size = input.Get();
  if (size != sizeof(int32_t)) throw WrongSize("a whole number", size);
  return ReadRaw<int32_t>(input);
}

int32_t ReadSize(Input& input) {
  const int32_t size = ReadInt(input, true);
  if (size < 0) throw Error("found a size of {}; the data is damaged", size);
  return size;
}

float ReadFloat(Input& input, bool binary) {
  if (!binary) return ReadNumberText<float>(input, "a number");
  const int size = input.Get();
  if (size == sizeof(double)) return static_cast<float>(ReadRaw<double>(input));
  if (size != sizeof(float)) throw WrongSize("a number", size);
  return ReadRaw<float>(input);
}

bool ReadBool(Input& input, bool binary) {
  if (!binary) PeekAfterSpace(input);
  const int c = input.Get();
  if (c != 'T' && c != 'F') throw WrongSize("T or F", c);
  return c == 'T';
}

void WriteInt(Output& output, bool binary, int32_t value) {
  binary ? WriteSized(output, value) : WriteChars(output, value);
}

void WriteFloat(Output& output, bool binary, float value) {
  binary ? WriteSized(output, value) : WriteNumberText(output, value);
}

void WriteBool(Output& output, bool binary, bool value) {
  output.Put(value ? 'T' : 'F');
  if (!binary) output.Put(' ');
}

void WriteNumberText(Output& output, double value) {
  WriteChars(output, value, std::chars_format::general, kTextDigits);
}

}  // namespace hearken
