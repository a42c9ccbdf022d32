#include "train/ctc-objective.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/stopwatch.h"
#include "model/lstm/layer-header.h"
#include "scoring/error-rate.h"

namespace hearken {
namespace {

// A part's frames as utterances of one frame each. Class 0 takes the blank's place: it is what
// an utterance with no labels must give.
struct SingleFrames {
  explicit SingleFrames(const SubBatch& part)
      : whole(part.packed.layout), layout(std::vector<int>(whole.rows(), 1)) {
    for (int step = 0; step < whole.steps(); ++step) {
      for (int utterance = 0; utterance < whole.active(step); ++utterance) {
        const std::span<const int32_t> label = part.labels[utterance].subspan(step, 1);
        labels.Append(label.first(label[0] == 0 ? 0 : 1));
      }
    }
  }

  std::vector<float> SumByUtterance(std::span<const float> losses) const {
    std::vector<float> sums;
    for (int utterance = 0; utterance < whole.size(); ++utterance) {
      double sum = 0;
      for (int step = 0; step < whole.length(utterance); ++step) {
        sum += losses[whole.row(utterance, step)];
      }
      sums.push_back(static_cast<float>(sum));
    }
    return sums;
  }

  const BatchLayout& whole;
  BatchLayout layout;
  Ragged<int32_t> labels;
};

int64_t CountWrongFrames(const SubBatch& part, std::span<const int32_t> best, int utterance) {
  int64_t wrong = 0;
  for (int step = 0; step < part.packed.layout.length(utterance); ++step) {
    wrong += best[part.packed.layout.row(utterance, step)] != part.labels[utterance][step];
  }
  return wrong;
}

}  // namespace

std::vector<GreedyToken> GreedyPath(const BatchLayout& layout, std::span<const int32_t> best,
                                    int utterance) {
  std::vector<GreedyToken> path;
  int32_t previous = 0;
  for (int frame = 0; frame < layout.length(utterance); ++frame) {
    const int32_t token = best[layout.row(utterance, frame)];
    if (token != 0 && token != previous) path.push_back({token, frame});
    previous = token;
  }
  return path;
}

CtcObjective::CtcObjective(Network& network, Targets targets, bool want_posteriors)
    : network_(network),
      backend_(network.backend()),
      targets_(targets),
      want_posteriors_(want_posteriors) {
  const std::vector<LayerSpec>& specs = network.specs();
  for (size_t i = 0; i < specs.size(); ++i) {
    if ((specs[i].type == LayerType::kSoftmax) != (i + 1 == specs.size())) {
      throw Error("{}: training needs the last layer, and no other, to be <Softmax>",
                  LayerName(i, specs[i]));
    }
    WithContext(LayerName(i, specs[i]), [&] { specs[i].dropout.Check(); });
  }
}

BatchResult CtcObjective::Run(Pass pass, const Batch& batch, TimeSpent& time, const Batch* next) {
  if (pass == Pass::kTraining) network_.gradient();  // Allocated before any batch is planned.
  while (true) {
    try {
      return Attempt(pass, batch, time, next);
    } catch (const OutOfMemory&) {
      budget_.Recover();
      // Some layers may have added their share already, so the whole batch starts again.
      if (pass == Pass::kTraining) ClearGradient();
      next = nullptr;
    }
  }
}

MemoryBudget::Bytes CtcObjective::Need(Pass pass, const BatchLayout& batch,
                                       size_t loss_bytes) const {
  MemoryBudget::Bytes need{.loss = loss_bytes};
  (pass == Pass::kTraining ? need.training : need.inference) = network_.BatchBytes(pass, batch);
  return need;
}

void CtcObjective::ClearGradient() {
  if (watcher_ != nullptr) watcher_->StartingAgain();
  backend_.Fill(network_.gradient(), 0);
}

BatchResult CtcObjective::Attempt(Pass pass, const Batch& batch, TimeSpent& time,
                                  const Batch* next) {
  BatchResult result;
  result.skips = batch.skips;
  const SubBatch* after = next != nullptr && !next->parts.empty() ? &next->parts.front() : nullptr;
  for (size_t i = 0; i < batch.parts.size(); ++i) {
    const bool last = i + 1 == batch.parts.size();
    RunPart(pass, batch.parts[i], result, time,
            {!last && next != nullptr ? &batch.parts[i + 1] : after, last});
  }
  if (pass == Pass::kTraining) {
    const Stopwatch watch;
    result.gradient_norm = GradientNorm();
    time.update += watch.Elapsed();
    if (!std::isfinite(result.gradient_norm)) result = RunWithoutOverflows(batch, time);
  }
  result.stats.skipped = std::ssize(result.skips);
  return result;
}

void CtcObjective::RunPart(Pass pass, const SubBatch& part, BatchResult& result, TimeSpent& time,
                           NextWork next_work) {
  const BatchLayout& layout = part.packed.layout;
  std::optional<SingleFrames> frames;
  if (targets_ == Targets::kEachFrame) frames.emplace(part);
  const BatchLayout& loss_layout = frames ? frames->layout : layout;
  const Ragged<int32_t>& labels = frames ? frames->labels : part.labels;
  const size_t posterior_bytes =
      want_posteriors_ ? sizeof(float) * layout.rows() * network_.output_dim() : 0;
  if (!budget_.Admit(
          Need(pass, layout, backend_.CtcScratchBytes(loss_layout, labels) + posterior_bytes),
          layout.rows(), part.keys)) {
    const std::vector<Example> examples = part.Unpack();
    RunPart(pass, SubBatch(std::span(examples).first(examples.size() / 2)), result, time, {});
    RunPart(pass, SubBatch(std::span(examples).subspan(examples.size() / 2)), result, time,
            {nullptr, next_work.ends_batch});
    return;
  }
  Stopwatch watch;
  const DeviceView logits = network_.Forward(pass, part.packed, part.seeds);
  if (next_work.next != nullptr && budget_.HasRoomFor(Need(pass, next_work.next->packed.layout)))
    network_.UploadAhead(next_work.next->packed);
  backend_.Synchronize();
  time.forward += watch.Lap();

  const DeviceView logit_grad = pass == Pass::kTraining ? network_.OutputGradient() : DeviceView();
  std::vector<float> losses = backend_.CtcLoss({loss_layout, labels, logits, logit_grad});
  if (frames) losses = frames->SumByUtterance(losses);
  if (!AllFinite(losses)) {
    return RunWithoutFailures(pass, part, losses, result, time, {nullptr, next_work.ends_batch});
  }
  if (pass == Pass::kTraining && part.views == 2)
    backend_.AddConsistencyGradient({consistency_, logits, logit_grad});
  const std::vector<int32_t> best = backend_.Argmax(logits);
  const Matrix posteriors = want_posteriors_ ? Posteriors(logits) : Matrix();
  time.ctc += watch.Lap();

  if (pass == Pass::kTraining) {
    network_.Backward(layout, part.seeds, [&](int layer) {
      if (next_work.ends_batch && watcher_ != nullptr) watcher_->LayerFinished(layer);
    });
  }
  Record(part, best, posteriors, losses, result);  // While a GPU is still at work.
  backend_.Synchronize();
  (pass == Pass::kTraining ? time.backward : time.ctc) += watch.Lap();
}

// A zero gradient would not stop NaN activations from reaching the weights, so the sound
// utterances go through again by themselves.
void CtcObjective::RunWithoutFailures(Pass pass, const SubBatch& part,
                                      std::span<const float> losses, BatchResult& result,
                                      TimeSpent& time, NextWork next_work) {
  std::vector<Example> examples = part.Unpack();
  for (int i = 0; i < std::ssize(losses); ++i) {
    if (std::isfinite(losses[i]) || examples[part.PlaceOf(i)].feats.empty()) continue;
    result.skips.push_back({part.Key(i), std::isnan(losses[i])
                                             ? "the network's output for it holds NaN"
                                             : "no alignment of its labels has any probability"});
    examples[part.PlaceOf(i)].feats = {};
  }
  std::erase_if(examples, [](const Example& example) { return example.feats.empty(); });
  if (!examples.empty()) RunPart(pass, SubBatch(examples), result, time, next_work);
}

Matrix CtcObjective::Posteriors(ConstDeviceView logits) {
  // Into a buffer of its own: the backward pass may still need the logits.
  DeviceBuffer buffer(backend_);
  backend_.Activate(Activation::kSoftmax, logits, buffer.Resize(logits.rows(), logits.cols()));
  return Download(backend_, buffer.view());
}

void CtcObjective::Record(const SubBatch& part, std::span<const int32_t> best,
                          ConstMatrixView posteriors, std::span<const float> losses,
                          BatchResult& result) {
  const BatchLayout& layout = part.packed.layout;
  const size_t first = result.hypotheses.size();
  result.hypotheses.resize(first + part.keys.size());
  for (int i = 0; i < layout.size(); i += part.views) {
    Hypothesis& hypothesis = result.hypotheses[first + part.PlaceOf(i)];
    hypothesis = {part.Key(i), GreedyPath(layout, best, i)};
    std::vector<int32_t> labels;
    for (GreedyToken& token : hypothesis.tokens) {
      labels.push_back(token.label);
      if (want_posteriors_) token.posterior = posteriors(layout.row(i, token.frame), token.label);
    }
    result.stats +=
        {.utterances = 1,
         .frames = layout.length(i),
         .labels = std::ssize(part.labels[i]),
         .errors = targets_ == Targets::kSequence ? CountEdits(part.labels[i], labels).total()
                                                  : CountWrongFrames(part, best, i),
         .loss = losses[i]};
  }
}

double CtcObjective::GradientNorm() {
  return std::sqrt(backend_.SumOfSquares(network_.gradient()));
}

// The rare slow path: tries each utterance alone to find those whose gradient overflows.
BatchResult CtcObjective::RunWithoutOverflows(const Batch& batch, TimeSpent& time) {
  BatchResult result;
  result.skips = batch.skips;
  std::vector<SubBatch> sound;
  for (const SubBatch& part : batch.parts) {
    for (const Example& example : part.Unpack()) {
      SubBatch alone({&example, 1});
      BatchResult trial;
      ClearGradient();
      RunPart(Pass::kTraining, alone, trial, time, {});
      if (std::isfinite(GradientNorm())) {
        sound.push_back(std::move(alone));
      } else {
        result.skips.push_back({example.key, "its gradient overflows; check its features"});
      }
    }
  }
  ClearGradient();
  for (const SubBatch& part : sound) RunPart(Pass::kTraining, part, result, time, {});
  result.gradient_norm = GradientNorm();
  return result;
}

}  // namespace hearken
