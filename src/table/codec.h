#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "io/input.h"
#include "io/output.h"
#include "matrix/matrix.h"
#include "table/matrix-io.h"

namespace hearken {

// How a type is stored in a table or a file of its own. A module makes its own type storable by
// specialising this, most simply with HEARKEN_DECLARE_CODEC and two function definitions.
// Read starts at the byte after "key ", or after the key when a line end follows it directly,
// and deals with any binary mark itself; so does Write. Read's errors gain the file and key.
template <typename T>
struct Codec;

#define HEARKEN_DECLARE_CODEC(Type)                                    \
  template <>                                                          \
  struct Codec<Type> {                                                 \
    static Type Read(Input& input);                                    \
    static void Write(Output& output, bool binary, const Type& value); \
  }

HEARKEN_DECLARE_CODEC(Matrix);
HEARKEN_DECLARE_CODEC(DoubleMatrix);
HEARKEN_DECLARE_CODEC(std::vector<float>);
HEARKEN_DECLARE_CODEC(std::vector<int32_t>);
HEARKEN_DECLARE_CODEC(int32_t);
HEARKEN_DECLARE_CODEC(float);
HEARKEN_DECLARE_CODEC(std::string);               // One word, as in utt2spk.
HEARKEN_DECLARE_CODEC(std::vector<std::string>);  // The rest of the line, as in text.

// Outside a table, Kaldi stores integers in another form: bracketed, or packed after their count.
struct PackedIntegers : std::vector<int32_t> {};
HEARKEN_DECLARE_CODEC(PackedIntegers);

// Opens an extended file name. If it is text, converts UTF-16 and drops a byte-order mark.
Input OpenObject(const std::string& name);

// One object in a file of its own, by extended file name.
template <typename T>
T ReadObject(const std::string& name) {
  Input input = OpenObject(name);
  T value = WithContext(input.name(), [&] { return Codec<T>::Read(input); });
  input.Close();
  return value;
}

template <typename T>
void WriteObject(const std::string& name, bool binary, const T& value) {
  Output output(name);
  Codec<T>::Write(output, binary, value);
  output.Close();
}

}  // namespace hearken
