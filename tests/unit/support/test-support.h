#pragma once
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "matrix/matrix.h"

namespace hearken {

// Sets a variable of the environment for as long as the object lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// A fresh directory that is removed with the object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string Path(std::string_view name) const;

  // Creates a file and returns its path.
  std::string Write(std::string_view name, std::string_view bytes) const;
  std::string Read(std::string_view name) const;

 private:
  std::string path_;
};

// The reference data folder named by HEARKEN_REFERENCE, or empty if there is none.
std::string ReferenceDir();
std::string ReferencePath(std::string_view name);

// Values uniform in [-range, range].
Matrix RandomMatrix(int rows, int cols, uint64_t seed, float range = 1);

// Passes if the shapes agree and each value is within tolerance * max(1, |expected|).
testing::AssertionResult MatricesNear(ConstMatrixView actual, ConstMatrixView expected,
                                      double tolerance);

// Passes if `action` throws an Error whose message holds every one of `parts`.
testing::AssertionResult FailsWith(const std::function<void()>& action,
                                   std::initializer_list<std::string_view> parts);

// Runs `action` once on each instruction set that this CPU has.
void ForEachSimdTarget(const std::function<void()>& action);

}  // namespace hearken

// Skips the test when the reference data is absent, except in CI, where it must run.
#define REQUIRE_REFERENCE_DATA()                                               \
  if (::hearken::ReferenceDir().empty()) {                                     \
    ASSERT_EQ(std::getenv("HEARKEN_NO_SKIP"), nullptr) << "no reference data"; \
    GTEST_SKIP() << "needs the reference data (HEARKEN_REFERENCE)";            \
  }
