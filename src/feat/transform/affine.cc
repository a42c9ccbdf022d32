#include "feat/transform/affine.h"

#include <optional>

#include "feat/map-features.h"
#include "feat/speaker-table.h"
#include "io/limits.h"

namespace hearken {

Matrix TransformFrames(ConstMatrixView feats, ConstMatrixView transform) {
  const int dim = feats.cols();
  const int outputs = transform.rows();
  if (outputs == 0 || (transform.cols() != dim && transform.cols() != dim + 1)) {
    throw Error(
        "the transform is {} x {}, but these features need {} columns, or {} with an offset; "
        "check their splicing and deltas",
        outputs, transform.cols(), dim, dim + 1);
  }
  if (!AllFinite(transform)) throw Error("the transform holds NaN or infinity; estimate it again");
  CheckMatrixSize(feats.rows(), outputs);

  // Transposed, so that the inner loop has no sum that would keep it from using vectors.
  Matrix weights(dim + 1, outputs);
  for (int row = 0; row < outputs; ++row) {
    for (int col = 0; col < transform.cols(); ++col) weights(col, row) = transform(row, col);
  }
  Matrix result(feats.rows(), outputs);
  for (int t = 0; t < feats.rows(); ++t) {
    float* __restrict sums = result.Row(t).data();
    for (int col = 0; col <= dim; ++col) {
      const float value = col < dim ? feats(t, col) : 1;
      const float* column = weights.Row(col).data();
      for (int i = 0; i < outputs; ++i) sums[i] += value * column[i];
    }
  }
  return result;
}

void TransformFeatureTable(const std::string& source, const std::string& utt2spk,
                           const std::string& rspecifier, const std::string& wspecifier) {
  std::optional<SpeakerTable<Matrix>> table;
  Matrix global;
  if (IsTableSpecifier(source)) {
    table.emplace(source, utt2spk);
  } else if (utt2spk.empty()) {
    global = ReadObject<Matrix>(source);
  } else {
    throw UsageError("--utt2spk needs a table of transforms, such as ark:{0} or scp:{0}", source);
  }
  const auto apply = [&](const std::string& key, const Matrix& feats, std::string& why_not) {
    const Matrix* transform = table ? table->Find(key, why_not) : &global;
    if (transform == nullptr) return Matrix();
    return WithContext(source, [&] { return TransformFrames(feats, *transform); });
  };
  MapFeatures(rspecifier, wspecifier, apply, [&] {
    if (table) table->Close();
  });
}

}  // namespace hearken
