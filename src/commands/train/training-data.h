#pragma once
#include <span>
#include <string>
#include <vector>

#include "corpus/corpus-audio.h"

namespace hearken {

// wav.scp, text, utt2spk and spk2utt, and segments if any utterance is part of a recording.
void WriteKaldiData(std::span<const CorpusUtterance> utterances, const std::string& directory);

}  // namespace hearken
