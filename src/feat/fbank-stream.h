#pragma once
#include <vector>

#include "feat/causal-cmvn.h"
#include "feat/fbank-frontend.h"

namespace hearken {

// The stream of an FbankFrontend that is causal. Its arguments must outlive it.
class FbankStream final : public FrontendStream {
 public:
  FbankStream(const FbankFrontendOptions& options, const Fbank& fbank);

  Matrix Push(std::span<const float> samples, bool ends) override;

 private:
  const NetInputOptions& input_;
  const Fbank& fbank_;
  CausalCmvn cmvn_;
  std::vector<float> samples_;  // From the start of the next frame,
  size_t skipped_ = 0;          // or so many come before it.
  // Normalised frames, from the first of some row. So many of their rows have been given.
  Matrix frames_;
  int given_ = 0;
};

}  // namespace hearken
