#include "corpus/channel-column.h"

#include <map>
#include <optional>
#include <set>
#include <string>

#include "audio/audio-file.h"
#include "base/strings.h"

namespace hearken {
namespace {

// Nothing for headerless PCM, or for a damaged file, which is reported when its samples are wanted.
std::optional<int> CountChannels(const std::string& path) {
  try {
    return AudioFile(Input::FromPath(path), {}).reader().channels();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void ChannelColumn::Add(const SpeechCorpus& corpus, std::string_view cell) {
  const size_t utterance = corpus.utterances.size() - 1;
  const std::string name = AsciiLower(cell);
  if (name == "left" || name == "l" || name == "a") {
    cells_.push_back({utterance, 0, false});
  } else if (name == "right" || name == "r" || name == "b") {
    cells_.push_back({utterance, 1, false});
  } else if (const int number = ParseNumber<int>(name).value_or(-1); number >= 0) {
    cells_.push_back({utterance, number, true});
  }
}

void ChannelColumn::Apply(SpeechCorpus& corpus) const {
  std::map<std::string, std::optional<int>> channels;
  std::set<int> numbers;  // 0 from any file; the others only where there is a choice.
  for (const Cell& cell : cells_) {
    const std::string& path = corpus.utterances[cell.utterance].audio;
    if (!channels.contains(path)) channels[path] = CountChannels(path);
    if (cell.is_number && (cell.channel == 0 || channels[path] != 1)) numbers.insert(cell.channel);
  }
  const bool starts_at_zero = numbers.contains(0);
  const bool starts_at_one = !starts_at_zero && numbers.contains(1) && numbers.contains(2);
  for (const Cell& cell : cells_) {
    CorpusUtterance& utterance = corpus.utterances[cell.utterance];
    const std::optional<int> count = channels[utterance.audio];
    if (count == 1) continue;
    if (!cell.is_number || starts_at_zero || starts_at_one) {
      utterance.span.channel = cell.channel - (cell.is_number && starts_at_one ? 1 : 0);
    } else if (count) {
      throw Error(
          "{}: cannot tell which channel {} stands for; write left or right, or remove the column "
          "to mix the channels",
          utterance.where, cell.channel);
    }
  }
}

}  // namespace hearken
