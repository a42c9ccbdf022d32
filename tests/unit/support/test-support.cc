#include "support/test-support.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/random.h"
#include "base/simd-target.h"

namespace hearken {

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value, 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

TempDir::TempDir() : path_(testing::TempDir() + "hearken-XXXXXX") {
  HEARKEN_CHECK(mkdtemp(path_.data()) != nullptr);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::Path(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

std::string TempDir::Write(std::string_view name, std::string_view bytes) const {
  std::filesystem::create_directories(std::filesystem::path(Path(name)).parent_path());
  std::ofstream(Path(name), std::ios::binary) << bytes;
  return Path(name);
}

std::string TempDir::Read(std::string_view name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::string ReferenceDir() {
  const char* dir = std::getenv("HEARKEN_REFERENCE");
  return dir != nullptr && std::filesystem::exists(std::string(dir) + "/cases") ? dir : "";
}

std::string ReferencePath(std::string_view name) {
  return fmt::format("{}/{}", ReferenceDir(), name);
}

Matrix RandomMatrix(int rows, int cols, uint64_t seed, float range) {
  Random random(seed);
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = static_cast<float>(random.Uniform(-range, range));
  return matrix;
}

testing::AssertionResult MatricesNear(ConstMatrixView actual, ConstMatrixView expected,
                                      double tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure()
           << fmt::format("got {}x{}, expected {}x{}", actual.rows(), actual.cols(),
                          expected.rows(), expected.cols());
  }
  for (int row = 0; row < actual.rows(); ++row) {
    for (int col = 0; col < actual.cols(); ++col) {
      const double got = actual(row, col);
      const double wanted = expected(row, col);
      if (got == wanted || std::abs(got - wanted) <= tolerance * std::max(1.0, std::abs(wanted))) {
        continue;
      }
      return testing::AssertionFailure()
             << fmt::format("at ({}, {}) got {}, expected {}", row, col, got, wanted);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult FailsWith(const std::function<void()>& action,
                                   std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Error& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << error.what() << "' lacks '" << part << "'";
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "no error was thrown";
}

void ForEachSimdTarget(const std::function<void()>& action) {
  for (const SimdTarget target : AvailableSimdTargets()) {
    SCOPED_TRACE(EnumName(target));
    SelectSimdTarget(target);
    action();
  }
  SelectSimdTarget();
}

}  // namespace hearken
