#pragma once
#include <cstdint>
#include <string>
#include <string_view>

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

}  // namespace hearken
