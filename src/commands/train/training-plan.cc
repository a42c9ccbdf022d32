#include "commands/train/training-plan.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace hearken {
namespace {

constexpr double kValidationShare = 0.1;
constexpr double kMaxValidationSeconds = 20 * 60;
constexpr size_t kFewestSpeakers = 10;

struct Size {
  double below_hours;
  int layers;
  int cells;
  float dropout;
  float weight_decay;
  float learn_rate;
  double batch_seconds;
  const char* speeds;
};

constexpr Size kSizes[] = {{1, 3, 96, 0.25F, 0.4F, 4e-3F, 40, "0.9,1,1.1"},
                           {5, 3, 128, 0.2F, 0.2F, 3e-3F, 40, "0.9,1,1.1"},
                           {20, 3, 192, 0.2F, 0.1F, 2e-3F, 80, "0.9,1,1.1"},
                           {80, 4, 256, 0.15F, 0.05F, 1.5e-3F, 160, "0.9,1,1.1"},
                           {HUGE_VAL, 4, 320, 0.1F, 0.02F, 1e-3F, 200, "1"}};

// Utterances that are held out together.
struct Group {
  std::vector<size_t> members;
  double seconds = 0;
};

// Groups in an order that their names settle, but that has nothing to do with the names' own.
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
std::vector<Group> Take(const std::map<uint64_t, Group>& groups, double wanted) {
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
  double lead_of_narrow = 0;
  for (const AudioFacts& facts : audio) {
    lead_of_narrow += facts.sample_rate < 16000 ? facts.seconds : -facts.seconds;
  }
  return lead_of_narrow > 0 ? 8000 : 16000;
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
  if (speakers.size() >= kFewestSpeakers) groups = Take(speakers, wanted);
  HeldOut held{std::vector<bool>(utterances.size()), static_cast<int>(groups.size())};
  if (groups.empty()) groups = Take(GroupBy(&CorpusUtterance::key, utterances, audio), wanted);
  if (groups.empty()) {
    held.is_held[std::ranges::min_element(audio, {}, &AudioFacts::seconds) - audio.begin()] = true;
  }
  for (const Group& group : groups) {
    for (const size_t member : group.members) held.is_held[member] = true;
  }
  return held;
}

TrainerOptions ChooseSchedule(int utterances, double seconds, bool fine_tuning) {
  constexpr double kFewestBatches = 25;
  const double hours = seconds / 3600;
  const Size& size = *std::ranges::upper_bound(kSizes, hours, {}, &Size::below_hours);
  const double batch_seconds = std::min(size.batch_seconds, seconds / kFewestBatches);
  const double share = fine_tuning ? 0.5 : 1;

  TrainerOptions options;
  options.layers = size.layers;
  options.cells = size.cells;
  options.epochs = std::lround(share * std::clamp(60 / std::sqrt(hours), 16.0, 150.0));
  options.batch_size = std::lround(std::clamp(batch_seconds * utterances / seconds, 1.0, 64.0));
  options.learn_rate = static_cast<float>(share * size.learn_rate);
  options.decay_fraction = 0.7F;
  options.dropout = size.dropout;
  options.weight_decay = size.weight_decay;
  options.augment.speeds = size.speeds;
  return options;
}

}  // namespace hearken
