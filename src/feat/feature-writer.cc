#include "feat/feature-writer.h"

namespace hearken {

void FeatureWriterOptions::Register(Options& options) {
  options.Add("compress", &compress,
              "Compress the features to about one byte for each value, with some loss.");
  options.Add("compression-method", &compression_method,
              "With --compress: 1 picks 2 or 3 by length, 2 is a byte by column percentiles, 3 two "
              "bytes, 4 16-bit integers, 5 one byte, 6 8-bit integers, 7 a byte in [0, 1].");
  options.Add("write-num-frames", &num_frames_wspecifier,
              "Also write each utterance's frame count, as in ark,t:utt2num_frames.");
}

void FeatureWriterOptions::Check() const {
  if (compression_method < 1 || compression_method > 7) {
    throw UsageError("--compression-method={} must be from 1 to 7", compression_method);
  }
}

FeatureWriter::FeatureWriter(const std::string& wspecifier, const FeatureWriterOptions& options)
    : compression_method_(options.compression_method),
      plain_(options.compress ? "" : wspecifier),
      compressed_(options.compress ? wspecifier : ""),
      num_frames_(options.num_frames_wspecifier) {
  options.Check();
}

void FeatureWriter::Write(std::string_view key, const Matrix& feats) {
  if (compressed_.is_open()) {
    compressed_.Write(key, WithContext(fmt::format("utterance {}", key), [&] {
                        return CompressedMatrix(feats, compression_method_);
                      }));
  } else {
    plain_.Write(key, feats);
  }
  num_frames_.Write(key, feats.rows());
}

void FeatureWriter::Close() {
  plain_.Close();
  compressed_.Close();
  num_frames_.Close();
}

}  // namespace hearken
