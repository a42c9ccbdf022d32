#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "base/options.h"
#include "table/compressed-matrix.h"
#include "table/table.h"

namespace hearken {

struct FeatureWriterOptions {
  bool compress = false;
  int compression_method = 1;
  std::string num_frames_wspecifier;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Writes a table of features, plain or compressed, and optionally one of their lengths.
class FeatureWriter {
 public:
  FeatureWriter(const std::string& wspecifier, const FeatureWriterOptions& options);

  void Write(std::string_view key, const Matrix& feats);
  void Close();

 private:
  int compression_method_;
  // One of these two is open.
  TableWriter<Matrix> plain_;
  TableWriter<CompressedMatrix> compressed_;
  TableWriter<int32_t> num_frames_;
};

}  // namespace hearken
