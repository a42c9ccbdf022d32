#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"
#include "io/output.h"

namespace hearken {

// Kaldi's encoding of small values, binary or text. Errors say what was expected and found; the
// caller adds the file and key.

// Consumes the "\0B" that starts binary data, and says whether it was there.
bool ReadBinaryMark(Input& input);
void WriteBinaryMark(Output& output, bool binary);

// Skips white space and returns the next byte, unread, or Input::kEnd.
int PeekAfterSpace(Input& input);

// A token is a word followed by one white space character.
std::string ReadToken(Input& input, bool binary);
void ExpectToken(Input& input, bool binary, std::string_view expected);
void WriteToken(Output& output, std::string_view token);

int32_t ReadInt(Input& input, bool binary);
float ReadFloat(Input& input, bool binary);
bool ReadBool(Input& input, bool binary);
void WriteInt(Output& output, bool binary, int32_t value);
void WriteFloat(Output& output, bool binary, float value);
void WriteBool(Output& output, bool binary, bool value);

// The bytes up to the next white space, which is left unread. Valid until the next read;
// `spill` holds a word that straddles two buffers.
std::string_view ReadWord(Input& input, std::string& spill);

// A number as Kaldi prints it, to 7 digits, and then a space.
void WriteNumberText(Output& output, double value);

// The binary int that gives a size; a negative one is an error.
int32_t ReadSize(Input& input);

// A value stored as it lies in memory.
template <typename T>
T ReadRaw(Input& input) {
  T value{};
  input.Read(&value, sizeof value);
  return value;
}

// Reads `count` values stored as they lie in memory. The count may be a damaged header's claim,
// so the room grows only as the bytes arrive.
template <typename T>
std::vector<T> ReadArray(Input& input, size_t count) {
  constexpr size_t kFirstStep = (size_t{4} << 20) / sizeof(T);
  std::vector<T> values;
  while (values.size() < count) {
    const size_t done = values.size();
    const size_t size = std::min(count, std::max(kFirstStep, 4 * done));
    values.reserve(size);
    values.resize(size);
    input.Read(values.data() + done, (size - done) * sizeof(T));
  }
  return values;
}

}  // namespace hearken
