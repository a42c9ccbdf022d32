#include "commands/train/training-plan.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace hearken {
namespace {

constexpr double kValidationShare = 0.1;
constexpr double kMaxValidationSeconds = 20 * 60;
constexpr size_t kFewestSpeakers = 10;
constexpr int kMostEpochs = 150;

struct SizeClass {
  double below_hours;
  int layers;
  int cells;
  float dropout;
  float weight_decay;
  float learn_rate;
  double batch_seconds;
  double epochs_for_an_hour;
  float consistency;
  const char* speeds;
};

constexpr SizeClass kSizeClasses[] = {{1, 3, 96, 0.2F, 0.3F, 4e-3F, 28, 42, 0.3F, "0.9,1,1.1"},
                                      {5, 3, 128, 0.15F, 0.3F, 3e-3F, 56, 38, 0.3F, "0.9,1,1.1"},
                                      {20, 3, 192, 0.2F, 0.1F, 2e-3F, 120, 60, 0, "0.9,1,1.1"},
                                      {80, 4, 256, 0.15F, 0.05F, 1.5e-3F, 200, 60, 0, "0.9,1,1.1"},
                                      {HUGE_VAL, 4, 320, 0.1F, 0.02F, 1e-3F, 300, 60, 0, "1"}};

// Utterances that are held out together.
struct Group {
  std::vector<size_t> members;
  double seconds = 0;
};

// The groups are in the order of their names' hashes: shuffled, but the same in every run.
std::map<uint64_t, Group> GroupBy(std::string CorpusUtterance::*name,
                                  std::span<const CorpusUtterance> utterances,
                                  std::span<const AudioFacts> audio) {
  std::map<uint64_t, Group> groups;
  for (size_t i = 0; i < utterances.size(); ++i) {
    if ((utterances[i].*name).empty()) continue;
    Group& group = groups[DeriveSeed(0, utterances[i].*name)];
    group.members.push_back(i);
    group.seconds += audio[i].seconds;
  }
  return groups;
}

// Takes groups until they last `wanted` seconds, passing over those that would overshoot by half.
std::vector<Group> TakeGroups(const std::map<uint64_t, Group>& groups, double wanted) {
  std::vector<Group> taken;
  double seconds = 0;
  for (const auto& [order, group] : groups) {
    if (seconds >= wanted || seconds + group.seconds > 1.5 * wanted) continue;
    taken.push_back(group);
    seconds += group.seconds;
  }
  return seconds >= wanted / 2 ? taken : std::vector<Group>();
}

}  // namespace

int ChooseSampleRate(std::span<const AudioFacts> audio) {
  double narrowband_excess = 0;
  for (const AudioFacts& facts : audio) {
    narrowband_excess += facts.sample_rate < 16000 ? facts.seconds : -facts.seconds;
  }
  return narrowband_excess > 0 ? 8000 : 16000;
}

HeldOut HoldOutValidation(std::span<const CorpusUtterance> utterances,
                          std::span<const AudioFacts> audio) {
  HEARKEN_CHECK(utterances.size() >= 2 && utterances.size() == audio.size());
  double total = 0;
  for (const AudioFacts& facts : audio) total += facts.seconds;
  const double wanted = std::min(kValidationShare * total, kMaxValidationSeconds);

  auto speakers = GroupBy(&CorpusUtterance::speaker, utterances, audio);
  // A folder that says one thing again and again is a word's, not a speaker's.
  std::erase_if(speakers, [&](const auto& entry) {
    const std::vector<size_t>& members = entry.second.members;
    return members.size() > 1 && std::ranges::all_of(members, [&](size_t member) {
             return utterances[member].text == utterances[members[0]].text;
           });
  });
  std::vector<Group> groups;
  if (speakers.size() >= kFewestSpeakers) groups = TakeGroups(speakers, wanted);
  HeldOut held{std::vector<bool>(utterances.size()), static_cast<int>(groups.size())};
  if (groups.empty())
    groups = TakeGroups(GroupBy(&CorpusUtterance::key, utterances, audio), wanted);
  if (groups.empty()) {
    held.is_held[std::ranges::min_element(audio, {}, &AudioFacts::seconds) - audio.begin()] = true;
  }
  for (const Group& group : groups) {
    for (const size_t member : group.members) held.is_held[member] = true;
  }
  return held;
}

TrainerOptions ChooseSchedule(int utterances, double seconds, bool fine_tuning, bool augments) {
  constexpr double kFewestBatches = 25;
  const double hours = seconds / 3600;
  const SizeClass& size =
      *std::ranges::upper_bound(kSizeClasses, hours, {}, &SizeClass::below_hours);
  const double seen = augments ? AugmentedSeconds(utterances, seconds) : seconds;
  const double batch_seconds = std::min(size.batch_seconds, seen / kFewestBatches);
  const double share = fine_tuning ? 0.5 : 1;

  const double epochs = size.epochs_for_an_hour / std::sqrt(hours) * seconds / seen;
  TrainerOptions options;
  options.layers = size.layers;
  options.cells = size.cells;
  options.epochs = std::lround(share * std::clamp<double>(epochs, 12, kMostEpochs));
  options.batch_size = std::lround(std::clamp(batch_seconds * utterances / seen, 1.0, 64.0));
  options.learn_rate = static_cast<float>(share * size.learn_rate);
  options.optimizer = OptimizerKind::kMuon;
  options.decay_fraction = 0.7F;
  options.dropout = size.dropout;
  options.weight_decay = size.weight_decay;
  options.input.delta_order = 1;
  options.input.normalize = Normalization::kSpeech;
  options.augment.consistency = size.consistency;
  if (!augments) options.waveform = WaveformOptions::None();
  options.augment.speeds = size.speeds;
  return options;
}

TrainerOptions ChooseEncoderSchedule(int utterances, double seconds, bool fine_tuning, int copies,
                                     int feature_dim) {
  TrainerOptions options = ChooseSchedule(utterances, seconds, fine_tuning);
  options.layers = 2;
  const double hours = seconds / 3600;
  options.cells = hours < 1 ? 64 : hours < 5 ? 128 : 256;
  options.epochs = (hours < 1 ? 12 : 8) * (copies > 1 ? 1 : 3) / (fine_tuning ? 2 : 1);
  if (hours < 1) options.weight_decay = 1;
  options.augment.freq_masks = 16;
  options.augment.freq_mask_width = feature_dim / 12;
  options.augment.time_masks = 2;
  options.augment.time_mask_width = 8;
  options.input = {
      .normalize = Normalization::kGlobal, .delta_order = 0, .stack = 1, .subsample = 1};
  options.augment.speeds = "1";
  options.has_augmented_copies = copies > 1;
  return options;
}

int ChooseCopies(double seconds) { return seconds < 1200 ? 4 : seconds < 5 * 3600 ? 3 : 2; }

std::vector<LayerRange> ChooseLayerRanges(int depth, int blocks) {
  // In twelfths of the depth.
  constexpr LayerRange kRanges[] = {{1, 4}, {3, 6}, {4, 8}, {4, 11}};
  const auto layer = [&](int twelfths) { return std::min(blocks, (twelfths * depth + 6) / 12); };
  std::vector<LayerRange> ranges;
  for (const auto& [first, last] : kRanges) {
    if (ranges.empty() || layer(last) > ranges.back().last)
      ranges.push_back({layer(first), layer(last)});
  }
  return ranges;
}

double AugmentedSeconds(int utterances, double seconds) { return seconds + 1.1 * utterances; }

Chunking ChooseChunking(double frame_shift) {
  const auto frames = [&](double seconds) {
    return std::max(static_cast<int>(std::lround(seconds / frame_shift)), 1);
  };
  return {frames(0.3), frames(0.24)};
}

// With little context it learns more slowly, which shows only on a small corpus.
int ChooseStreamingEpochs(int epochs, double seconds) {
  return seconds < 3600 ? std::min(epochs * 3 / 2, kMostEpochs) : epochs;
}

int ChooseSubsampling(std::span<const double> needed_rates) {
  // At 25 frames a second, running text in letters loses its shortest words.
  constexpr double kSlow = 8;
  constexpr double kFastest = 21;
  const auto slow = std::ranges::count_if(needed_rates, [](double rate) { return rate < kSlow; });
  return std::ranges::max(needed_rates) < kFastest && 2 * slow > std::ssize(needed_rates) ? 4 : 3;
}

}  // namespace hearken
