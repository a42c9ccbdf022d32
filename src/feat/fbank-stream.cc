#include "feat/fbank-stream.h"

#include <algorithm>

#include "feat/transform/deltas.h"

namespace hearken {

FbankStream::FbankStream(const FbankFrontendOptions& options, const Fbank& fbank)
    : input_(options.input.options),
      fbank_(fbank),
      cmvn_(options.input.stats, options.prior_frames, input_.norm_vars) {}

Matrix FbankStream::Push(std::span<const float> samples, bool ends) {
  const size_t skipped = std::min(skipped_, samples.size());
  samples_.insert(samples_.end(), samples.begin() + static_cast<ptrdiff_t>(skipped), samples.end());
  Matrix feats = fbank_.Compute(samples_, 0);
  if (!AllFinite(feats.values()))
    throw Error("the audio holds NaN or infinity, or is far too loud");
  const size_t used = static_cast<size_t>(feats.rows()) * fbank_.framing().shift();
  skipped_ += used - std::min(used, samples_.size()) - skipped;
  samples_.erase(samples_.begin(),
                 samples_.begin() + static_cast<ptrdiff_t>(std::min(used, samples_.size())));
  cmvn_.Apply(feats);
  frames_.AppendRows(feats);

  // The frames that a row needs before its first, and from that on.
  const int reach = input_.delta_order * DeltaOptions().window;
  const int before = reach + input_.left_context;
  const int after = ends ? 1 : reach + input_.stack - input_.left_context;
  const int step = input_.subsample;
  const int settled = std::max(frames_.rows() - after + step, 0) / step;
  if (settled <= given_) return {};
  Matrix rows = MakeNetInput(frames_, input_);
  rows.KeepRows(given_, settled - given_);
  const int stale = std::clamp(settled - (before + step - 1) / step, 0, frames_.rows() / step);
  frames_.DropRows(stale * step);
  given_ = settled - stale;
  return rows;
}

}  // namespace hearken
