#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "io/line-reader.h"
#include "table/codec.h"

namespace hearken::fuzz {

// `read` may throw Error, though not for a seed. Any other exception is a finding. It must open
// no path that the bytes name.
struct Parser {
  void (*read)(const std::string& bytes);
  std::vector<std::string> seeds;
};

// An input's first byte picks one of the parsers, which gets the rest.
using Target = std::vector<Parser>;

Target Tables();
Target Npy();
Target Models();
Target Pretrained();
Target Graphs();
Target Lattices();
Target Arpa();
Target Lexicons();
Target Manifests();
Target Wav();

// The path of a file in memory that holds these bytes until the next call.
const std::string& AsFile(std::string_view bytes);

// The bytes of a file in tests/fixtures.
std::string Fixture(std::string_view name);

std::string Gzipped(std::string_view bytes);
std::string AsUtf16(std::string_view ascii);

// Here even an Error is a finding, as when our own output is read back.
void MustSucceed(const std::function<void()>& action);

std::string Written(const std::function<void(Output&)>& write);

inline LineReader Lines(const std::string& text) {
  return LineReader(Input::FromBytes(text, "text"));
}

template <typename T>
T Decode(const std::string& bytes) {
  Input input = Input::FromBytes(bytes, "bytes");
  return Codec<T>::Read(input);
}

template <typename T>
std::string Encode(const T& value, bool binary = true) {
  return Written([&](Output& output) { Codec<T>::Write(output, binary, value); });
}

// The binary form of whatever was read must read back as the same.
template <typename T>
void CheckRoundTrip(const T& value) {
  MustSucceed([&] {
    const std::string bytes = Encode(value);
    HEARKEN_CHECK(Encode(Decode<T>(bytes)) == bytes);
  });
}

}  // namespace hearken::fuzz
