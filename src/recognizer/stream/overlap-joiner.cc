#include "recognizer/stream/overlap-joiner.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hearken {
namespace {

// Two runs of the network cover the same frames, and may place a unit a frame apart. Returns the
// frame, away from the ends, around which both are surest of the blank.
int FindSeam(ConstMatrixView earlier, ConstMatrixView later) {
  const int frames = std::min(earlier.rows(), later.rows());
  int seam = frames / 2;
  float best = -INFINITY;
  for (int frame = std::max(2, frames / 4); frame + 2 <= frames * 3 / 4; ++frame) {
    float blank = 0;
    for (int near = frame - 2; near < frame + 2; ++near) blank += earlier(near, 0) + later(near, 0);
    if (blank > best) {
      best = blank;
      seam = frame;
    }
  }
  return seam;
}

}  // namespace

void OverlapJoiner::Add(ScoreChunk segment, std::vector<ScoreChunk>& chunks) {
  if (held_) {
    const ConstMatrixView earlier = held_->scores;
    const ConstMatrixView later = segment.scores;
    const auto begin = static_cast<int>(
        std::clamp<int64_t>(segment.first_frame - held_->first_frame, 0, earlier.rows()));
    const ConstMatrixView shared = earlier.Rows(begin, earlier.rows() - begin);
    const int seam =
        has_blanks_ ? FindSeam(shared, later) : std::min(shared.rows(), later.rows()) / 2;
    chunks.push_back({Matrix(earlier.Rows(0, begin + seam)), held_->first_frame, true});
    segment.scores = Matrix(later.Rows(seam, later.rows() - seam));
    segment.first_frame += seam;
    held_.reset();
  }
  if (segment.continues) {
    held_ = std::move(segment);
  } else {
    chunks.push_back(std::move(segment));
  }
}

}  // namespace hearken
