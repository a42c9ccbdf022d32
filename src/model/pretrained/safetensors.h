#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/descriptor.h"

namespace hearken {

struct TensorEntry {
  std::string type;  // Such as F32, BF16 or U8.
  std::vector<int64_t> shape;
  int64_t begin = 0;  // In bytes, after the header.
  int64_t end = 0;
};

// A file in Hugging Face's safetensors format. It is read a tensor at a time, and threads may share
// it. Errors name the file.
class SafetensorsFile {
 public:
  // Checks that every tensor lies within the file.
  explicit SafetensorsFile(const std::string& path);

  const std::string& path() const { return path_; }
  const std::map<std::string, TensorEntry>& entries() const { return entries_; }

  // Throws Error unless it is there with this shape.
  const TensorEntry& Get(const std::string& name, std::span<const int64_t> shape) const;

  // From F32, F16 or BF16. Throws Error for a value that is not finite.
  std::vector<float> ReadFloats(const std::string& name, std::span<const int64_t> shape) const;

  // All the bytes after the header, mapped into memory. They start on a cache line.
  std::shared_ptr<const char> Map() const;

 private:
  void ReadHeader();

  std::string path_;
  Descriptor file_;
  int64_t size_ = 0;
  int64_t data_offset_ = 0;
  std::map<std::string, TensorEntry> entries_;
};

inline constexpr int64_t kTensorAlignment = 64;

// The bytes that come before the tensors', padded to a multiple of kTensorAlignment.
std::string FormatSafetensorsHeader(const std::map<std::string, TensorEntry>& entries);

}  // namespace hearken
