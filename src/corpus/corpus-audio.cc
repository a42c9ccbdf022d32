#include "corpus/corpus-audio.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/random.h"

namespace hearken {
namespace {

struct AudioCheck {
  AudioFacts facts;
  CorpusProblem problem;  // Without a kind if there is none.
};

AudioCheck CheckAudio(const CorpusUtterance& utterance, UtteranceReader& reader) {
  AudioCheck check;
  const auto report = [&](const char* kind, std::string detail, bool left_out = true) {
    check.problem = {kind, utterance.where, std::move(detail), left_out};
  };
  try {
    reader.Open(utterance, 0);
    int64_t length = 0;
    float least = HUGE_VALF;
    float most = -HUGE_VALF;
    for (std::vector<float> block; !(block = reader.Next()).empty(); length += std::ssize(block)) {
      const auto [low, high] = std::ranges::minmax(block);
      least = std::min(least, low);
      most = std::max(most, high);
      for (const float sample : block)
        check.facts.hash =
            (std::rotl(check.facts.hash, 29) ^ std::bit_cast<uint32_t>(sample)) * kGoldenRatio64;
    }
    check.facts = {reader.file_rate(), static_cast<double>(length) / reader.file_rate(),
                   DeriveSeed(check.facts.hash, length)};
    if (length == 0) {
      report("empty audio", utterance.audio + " has no samples");
    } else if (least == most) {
      report("empty audio", utterance.audio + " is pure silence");
    } else if (reader.cut_short()) {
      report("damaged audio", utterance.audio + " is cut short; check that all its words are there",
             false);
    }
  } catch (const Error& error) {
    report("unreadable audio", error.what());
  }
  return check;
}

}  // namespace

// After an error the file is opened afresh.
template <typename Action>
auto UtteranceReader::OnFile(const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    stream_.reset();
    file_.reset();
    if (std::string_view(error.what()).find(name_ + ':') == std::string_view::npos)
      error.AddContext(name_);
    throw;
  }
}

void UtteranceReader::Open(const CorpusUtterance& utterance, int rate) {
  stream_.reset();
  cut_short_ = false;
  if (!can_seek_ || name_ != utterance.audio) file_.reset();
  name_ = utterance.audio;
  OnFile([&] {
    if (!file_) {
      can_seek_ = !utterance.span.is_whole();
      file_ = std::make_unique<AudioFile>(
          utterance.from_wav_scp ? Input(name_) : Input::FromPath(name_),
          AudioAccess{raw_, can_seek_});
    }
    file_rate_ = file_->reader().sample_rate();
    stream_ =
        std::make_unique<MonoStream>(file_->reader(), utterance.span, rate > 0 ? rate : file_rate_);
  });
}

std::vector<float> UtteranceReader::Next() {
  if (!stream_) return {};
  return OnFile([&] {
    std::vector<float> samples = stream_->Read();
    if (!samples.empty()) return samples;
    cut_short_ = stream_->cut_short();
    stream_.reset();
    if (!can_seek_) std::exchange(file_, nullptr)->Close();
    return samples;
  });
}

std::vector<float> UtteranceReader::ReadRest() {
  std::vector<float> samples;
  for (std::vector<float> block; !(block = Next()).empty();)
    samples.insert(samples.end(), block.begin(), block.end());
  return samples;
}

Audio UtteranceReader::Read(const CorpusUtterance& utterance) {
  Open(utterance, 0);
  return {file_rate(), 1, ReadRest(), cut_short()};
}

std::vector<UtteranceReader> MakeReaders(int count, const std::optional<PcmFormat>& raw) {
  std::vector<UtteranceReader> readers;
  readers.reserve(count);
  while (std::ssize(readers) < count) readers.emplace_back(raw);
  return readers;
}

std::vector<AudioFacts> SurveyAudio(SpeechCorpus& corpus, ThreadPool& pool,
                                    const std::optional<PcmFormat>& raw) {
  std::vector<AudioCheck> checks(corpus.utterances.size());
  std::vector<UtteranceReader> readers = MakeReaders(pool.size(), raw);
  pool.ParallelFor(static_cast<int>(checks.size()), [&](int index, int worker) {
    checks[index] = CheckAudio(corpus.utterances[index], readers[worker]);
  });

  std::vector<CorpusUtterance> kept;
  std::vector<AudioFacts> facts;
  std::unordered_map<uint64_t, size_t> first_with_hash;
  for (size_t i = 0; i < checks.size(); ++i) {
    CorpusUtterance& utterance = corpus.utterances[i];
    if (!checks[i].problem.kind.empty()) {
      corpus.problems.push_back(checks[i].problem);
      if (checks[i].problem.left_out) continue;
    }
    const auto [first, is_new] = first_with_hash.emplace(checks[i].facts.hash, kept.size());
    if (is_new) {
      kept.push_back(std::move(utterance));
      facts.push_back(checks[i].facts);
    } else {
      const CorpusUtterance& original = kept[first->second];
      corpus.LeaveOut("duplicate audio", utterance.where,
                      fmt::format("it sounds exactly as {} does{}", original.where,
                                  original.text == utterance.text ? "" : ", but has other words"));
    }
  }
  corpus.utterances = std::move(kept);
  return facts;
}

}  // namespace hearken
