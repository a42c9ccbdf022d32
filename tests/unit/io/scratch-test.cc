#include "io/scratch.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hearken {
namespace {

// Some are empty, and some longer than what is kept in memory.
std::string Row(size_t index) {
  const size_t size = index % 1000 == 7 ? 100000 : index % 50;
  return std::string(size, static_cast<char>(index));
}

TEST(ScratchRows, GivesBackEachRowWhileItGrows) {
  constexpr size_t kRows = 10000;
  ScratchRows rows;
  for (size_t i = 0; i < kRows; ++i) {
    rows.Append(Row(i));
    ASSERT_EQ(rows[i], Row(i));
    ASSERT_EQ(rows[i / 3], Row(i / 3));
  }
  EXPECT_EQ(rows.size(), kRows);
}

TEST(ScratchMap, TellsApartKeysWhoseHashesAreEqual) {
  // Among so many, about ten pairs share a 32-bit hash.
  constexpr int kKeys = 300000;
  ScratchMap map;
  EXPECT_EQ(map.Find("u0"), std::nullopt);
  for (int i = 0; i < kKeys; ++i) {
    ASSERT_TRUE(map.Add(fmt::format("u{}", i), fmt::format("{} x", i)));
  }
  for (int i = 0; i < kKeys; ++i) {
    ASSERT_EQ(map.Find(fmt::format("u{}", i)), fmt::format("{} x", i));
    ASSERT_EQ(map.Find(fmt::format("v{}", i)), std::nullopt);
  }
}

TEST(ScratchMap, KeepsTheFirstValueOfAKey) {
  const std::vector<int32_t> labels{0, 32, -1};
  ScratchMap map;
  EXPECT_TRUE(map.Add("a", AsBytes(labels)));
  EXPECT_TRUE(map.Add("b", ""));
  EXPECT_FALSE(map.Add("a", "other"));
  EXPECT_EQ(ArrayFromBytes<std::vector<int32_t>>(map.Find("a").value_or("")), labels);
  EXPECT_EQ(map.Find("b"), "");
}

}  // namespace
}  // namespace hearken
