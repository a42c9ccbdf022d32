#pragma once
#include <span>
#include <string>
#include <vector>

#include "corpus/corpus-audio.h"
#include "feat/fbank-frontend.h"
#include "train/augment.h"

namespace hearken {

// The samples of an utterance at a model's rate, played `speed` times faster.
std::vector<float> SamplesAt(const Audio& audio, int sample_rate, double speed = 1);

// wav.scp, text, utt2spk and spk2utt, and segments if any utterance is part of a recording.
void WriteKaldiData(std::span<const CorpusUtterance> utterances, const std::string& directory);

// Writes feats.scp and cmvn.scp for the original speed and each of `augment`'s. To the trainer each
// utterance is a speaker of its own, with just the statistics that transcription would have for it.
// If `frontend.input.stats` is empty, it becomes the statistics of these utterances.
void WriteFeatures(std::span<const CorpusUtterance> utterances, const AugmentOptions& augment,
                   FbankFrontendOptions& frontend, const std::string& directory,
                   const std::optional<PcmFormat>& raw, ThreadPool& pool);

}  // namespace hearken
