#include "corpus/channel-column.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "audio/audio-file.h"
#include "base/strings.h"

namespace hearken {
namespace {

// A file that cannot be read is reported when its samples are wanted.
int CountChannels(const std::string& path) {
  try {
    return AudioFile(Input::FromPath(path), {}).reader().channels();
  } catch (const Error&) {
    return 1;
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
  const auto has_number = [&](int number) {
    return std::ranges::any_of(
        cells_, [&](const Cell& cell) { return cell.is_number && cell.channel == number; });
  };
  const bool starts_at_zero = has_number(0);
  const bool has_two = has_number(2);
  std::map<std::string, int> channels_by_file;
  for (const Cell& cell : cells_) {
    CorpusUtterance& utterance = corpus.utterances[cell.utterance];
    int& channels = channels_by_file[utterance.audio];
    if (channels == 0) channels = CountChannels(utterance.audio);
    if (channels == 1) continue;
    if (cell.is_number && !starts_at_zero && !has_two) {
      throw Error(
          "{}: cannot tell whether channel {} counts from 0 or from 1; write left or right, or "
          "remove the column to mix the channels",
          utterance.where, cell.channel);
    }
    utterance.span.channel = cell.channel - (cell.is_number && !starts_at_zero ? 1 : 0);
  }
}

}  // namespace hearken
