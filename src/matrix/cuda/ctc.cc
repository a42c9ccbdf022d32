#include "matrix/cuda/ctc.h"

#include <algorithm>

#include "matrix/cuda/ctc-kernels.h"

namespace hearken::cuda {
namespace {

size_t TrellisSize(int frames, size_t labels) { return frames * (2 * labels + 1); }

// Where each array of a CtcProblem starts in the scratch, in bytes, the widest types first.
struct ScratchLayout {
  ScratchLayout(const BatchLayout& batch, const Ragged<int32_t>& transcripts, bool differentiate) {
    for (int i = 0; i < batch.size(); ++i) {
      backward += TrellisSize(batch.length(i), transcripts[i].size()) * sizeof(double);
    }
    utterances = backward * (differentiate ? 2 : 1);
    labels = utterances + batch.size() * sizeof(CtcUtterance);
    step_offsets = labels + transcripts.values().size() * sizeof(CtcLabel);
    losses = step_offsets + batch.offsets().size_bytes();
    size = losses + batch.size() * sizeof(float);
  }

  size_t backward = 0;
  size_t utterances;
  size_t labels;
  size_t step_offsets;
  size_t losses;
  size_t size;
};

std::vector<CtcLabel> LinkLabels(const Ragged<int32_t>& transcripts, int tokens) {
  std::vector<CtcLabel> linked(transcripts.values().size());
  std::vector<int32_t> next_place(tokens, -1);
  for (int utterance = 0; utterance < transcripts.size(); ++utterance) {
    const std::span<const int32_t> own = transcripts[utterance];
    CtcLabel* labels = linked.data() + transcripts.offsets()[utterance];
    for (int place = static_cast<int>(own.size()) - 1; place >= 0; --place) {
      int32_t& next = next_place[own[place]];
      labels[place] = {own[place], next, 1};
      if (next >= 0) labels[next].starts_list = 0;
      next = place;
    }
    for (const int32_t token : own) next_place[token] = -1;
  }
  return linked;
}

template <typename T>
const T* Upload(Queue& queue, std::span<const T> values, std::byte* target) {
  queue.Upload(std::as_bytes(values), target);
  return reinterpret_cast<const T*>(target);
}

}  // namespace

size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) {
  return ScratchLayout(batch, labels, true).size;
}

std::vector<float> CtcLoss(Queue& queue, Scratch& scratch, const CtcArgs& args) {
  const BatchLayout& batch = args.batch;
  const bool differentiate = !args.logit_grad.empty();
  const ScratchLayout layout(batch, args.labels, differentiate);
  std::byte* memory = scratch.Get(layout.size);

  std::vector<CtcUtterance> utterances(batch.size());
  size_t first_score = 0;
  int most_labels = 0;
  for (int i = 0; i < batch.size(); ++i) {
    const int labels = static_cast<int>(args.labels[i].size());
    utterances[i] = {first_score, args.labels.offsets()[i], batch.length(i), labels};
    first_score += TrellisSize(batch.length(i), labels);
    most_labels = std::max(most_labels, labels);
  }
  const CtcProblem problem{
      .utterance_count = batch.size(),
      .steps = batch.steps(),
      .most_labels = most_labels,
      .step_offsets = Upload(queue, batch.offsets(), memory + layout.step_offsets),
      .utterances = Upload<CtcUtterance>(queue, utterances, memory + layout.utterances),
      .labels = Upload<CtcLabel>(queue, LinkLabels(args.labels, args.logits.cols()),
                                 memory + layout.labels),
      .logits = Readable(args.logits),
      .logit_grad = Writable(args.logit_grad),
      .forward = reinterpret_cast<double*>(memory),
      .backward = differentiate ? reinterpret_cast<double*>(memory + layout.backward) : nullptr,
      .losses = reinterpret_cast<float*>(memory + layout.losses)};
  QueueCtc(queue.stream(), problem);
  std::vector<float> losses(batch.size());
  queue.Download(problem.losses, std::as_writable_bytes(std::span(losses)));
  return losses;
}

}  // namespace hearken::cuda
