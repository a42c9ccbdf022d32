#pragma once
#include <vector>

#include "audio/audio.h"

namespace hearken {

// Averages a recording's channels, block by block. A channel that runs against the others, as from
// a miswired cable, is inverted first, so that they do not cancel.
class ChannelMixer {
 public:
  std::vector<float> Mix(Audio block);

 private:
  std::vector<bool> inverted_;
};

}  // namespace hearken
