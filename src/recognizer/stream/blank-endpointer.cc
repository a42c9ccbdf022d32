#include "recognizer/stream/blank-endpointer.h"

#include <algorithm>
#include <numbers>

namespace hearken {

void BlankEndpointer::Give(int frames, bool continues, std::deque<ScoreChunk>& chunks) {
  chunks.push_back({{}, open_.first_frame, continues});
  if (!continues) blanks_ = -1;
  if (frames == 0) return;
  chunks.back().scores.AppendRows(open_.scores.View().Rows(0, frames));
  open_.scores.DropRows(frames);
  open_.first_frame += frames;
}

void BlankEndpointer::Add(ConstMatrixView scores, int64_t first_frame,
                          std::deque<ScoreChunk>& chunks) {
  for (int row = 0; row < scores.rows(); ++row) {
    if (open_.scores.rows() == 0) {
      if (first_frame + row < open_.first_frame) continue;
      open_.first_frame = first_frame + row;
    }
    open_.scores.AppendRows(scores.Rows(row, 1));
    if (scores(row, 0) < -std::numbers::ln2_v<float>) {
      blanks_ = 0;
    } else if (blanks_ >= 0 && ++blanks_ >= endpoint_blanks_) {
      Give(std::max(open_.scores.rows() - kept_, 0), false, chunks);
    }
  }
}

void BlankEndpointer::Flush(bool continues, std::deque<ScoreChunk>& chunks) {
  Give(open_.scores.rows(), continues, chunks);
}

}  // namespace hearken
