#include "feat/foreign-features.h"

#include <string>

#include "support/test-support.h"

namespace hearken {
namespace {

using namespace std::string_literals;

template <typename T>
T Decode(const std::string& bytes) {
  Input input = Input::FromBytes(bytes, "test");
  return Codec<T>::Read(input);
}

template <typename T>
std::string Encode(const T& value) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  Codec<T>::Write(output, true, value);
  output.Close();
  return bytes;
}

TEST(ForeignFeatures, HtkIsBigEndian) {
  const std::string file = "\0\0\0\x01\0\x01\x86\xA0\0\x08\0\x07\x3F\x80\0\0\xC0\0\0\0"s;
  const Matrix feats(1, 2, {1, -2});
  EXPECT_EQ(Encode(HtkFeatures{feats, 100000, HtkFeatures::kFbank}), file);
  EXPECT_EQ(Decode<HtkFeatures>(file).feats, feats);
  EXPECT_TRUE(FailsWith([&] { Decode<HtkFeatures>("\x7F" + file.substr(1)); }, {"cut short"}));
  std::string compressed = file;
  compressed[10] = 4;
  EXPECT_TRUE(FailsWith([&] { Decode<HtkFeatures>(compressed); }, {"compressed"}));
}

TEST(ForeignFeatures, SphinxComesInEitherByteOrder) {
  Matrix expected(1, 13);
  expected(0, 0) = 1;
  const std::string zeros(48, '\0');
  EXPECT_EQ(Decode<SphinxFeatures>("\0\0\0\x0D\x3F\x80\0\0"s + zeros).feats, expected);
  EXPECT_EQ(Decode<SphinxFeatures>("\x0D\0\0\0\0\0\x80\x3F"s + zeros).feats, expected);
  EXPECT_TRUE(FailsWith([] { Decode<SphinxFeatures>("\0\0\0\x0C"s); }, {"12 values"}));
}

}  // namespace
}  // namespace hearken
