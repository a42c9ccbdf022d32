#include "train/eesen/stream-batcher.h"

#include <algorithm>
#include <limits>

#include "base/random.h"
#include "matrix/ctc-labels.h"
#include "model/feature-checks.h"

namespace hearken {

std::optional<Batch> StreamBatcher::Next() {
  Batch batch;
  std::vector<Example> examples;
  int longest = 0;
  while (std::ssize(examples) < settings_.num_sequence) {
    if (!held_) held_ = Read(batch.skips);
    if (!held_) break;
    // The limit counts the padding that Eesen would need, so that the batches are its batches.
    longest = std::max(longest, held_->feats.rows());
    if (static_cast<double>(examples.size() + 1) * longest > settings_.frame_limit) break;
    examples.push_back(*std::exchange(held_, std::nullopt));
  }
  if (examples.empty() && batch.skips.empty()) return std::nullopt;
  batch.AddParts(examples, std::numeric_limits<int>::max());
  return batch;
}

std::optional<Example> StreamBatcher::Read(std::vector<Skip>& skips) {
  while (!ended_) {
    auto* entry = feats_.Next();
    if (entry == nullptr) {
      ended_ = true;
      labels_.Close();
      break;
    }
    const std::string& key = entry->key;
    const std::vector<int32_t>* labels = labels_.Find(key);
    if (labels == nullptr) {
      skips.push_back({key, fmt::format("{} has no labels for it", labels_.name())});
      continue;
    }
    Example example{key, std::move(entry->value), *labels, DeriveSeed(settings_.seed, key)};
    if (!example.feats.empty()) {
      WithContext(feats_.Where(), [&] { CheckFeatureDim(example.feats, network_.input_dim()); });
    }
    WithContext(DescribeEntry(labels_.name(), 0, key), [&] { CheckLabels(example); });
    std::string fault = Fault(example);
    if (fault.empty()) return example;
    skips.push_back({key, std::move(fault)});
  }
  return std::nullopt;
}

void StreamBatcher::CheckLabels(const Example& example) const {
  const int outputs = network_.output_dim();
  if (settings_.targets == Targets::kSequence) return CheckCtcLabels(example.labels, outputs);
  if (!example.feats.empty() && std::ssize(example.labels) != example.feats.rows()) {
    throw Error(
        "there are {} labels for {} frames, but cross-entropy needs one for each; align at the "
        "features' frame rate",
        example.labels.size(), example.feats.rows());
  }
  for (const int32_t label : example.labels) {
    if (label >= 0 && label < outputs) continue;
    throw Error(
        "label {} is out of range for a network with {} outputs; labels are its columns, from 0, "
        "so subtract 1 from the ids of tokens.txt",
        label, outputs);
  }
}

std::string StreamBatcher::Fault(const Example& example) const {
  if (example.feats.rows() > settings_.frame_limit) {
    return fmt::format("it has {} frames, more than --frame-limit={}", example.feats.rows(),
                       settings_.frame_limit);
  }
  // A lone softmax takes logits, in which -inf is a probability of 0. The loss finds any NaN.
  const bool are_logits = network_.specs().size() == 1 && !example.feats.empty();
  if (const char* fault = are_logits ? nullptr : FeatureFault(example.feats)) return fault;
  return settings_.targets == Targets::kSequence ? LengthFault(example) : "";
}

}  // namespace hearken
