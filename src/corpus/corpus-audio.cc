#include "corpus/corpus-audio.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace hearken {
namespace {

constexpr double kMaxOvershoot = 0.5;  // Seconds, as extract-segments allows.

Audio ReadRecording(const CorpusUtterance& utterance) {
  if (utterance.from_wav_scp) return ReadObject<Audio>(utterance.audio);
  Input input = Input::FromPath(utterance.audio);
  return WithContext(utterance.audio, [&] { return Codec<Audio>::Read(input); });
}

struct Finding {
  AudioFacts facts;
  CorpusProblem problem;  // Without a kind if there is none.
};

Finding Examine(const CorpusUtterance& utterance, UtteranceReader& reader) {
  Finding finding;
  const auto report = [&](const char* kind, std::string detail, bool left_out = true) {
    finding.problem = {kind, utterance.where, std::move(detail), left_out};
  };
  try {
    const Audio audio = reader.Read(utterance);
    const std::vector<float>& samples = audio.samples;
    finding.facts = {audio.sample_rate, audio.duration()};
    finding.facts.hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)});
    if (samples.empty()) {
      report("empty audio", utterance.audio + " has no samples");
    } else if (!AllFinite(samples)) {
      report("unreadable audio", utterance.audio + " holds NaN or infinity");
    } else if (std::ranges::min(samples) == std::ranges::max(samples)) {
      report("empty audio", utterance.audio + " is pure silence");
    } else if (audio.cut_short) {
      report("damaged audio", utterance.audio + " is cut short; check that all its words are there",
             false);
    }
  } catch (const Error& error) {
    report("unreadable audio", error.what());
  }
  return finding;
}

}  // namespace

Audio UtteranceReader::Read(const CorpusUtterance& utterance) {
  if (name_ != utterance.audio) {
    recording_ = ReadRecording(utterance);
    name_ = utterance.audio;
  }
  const double duration = recording_.duration();
  const double end = utterance.end.value_or(duration);
  if (utterance.start > duration || end > duration + kMaxOvershoot) {
    throw Error("{} lasts {:g} s, but the utterance runs from {:g} s to {:g} s", name_, duration,
                utterance.start, end);
  }
  const auto sample_at = [&](double time) {
    return std::min<int64_t>(std::llround(time * recording_.sample_rate), recording_.length());
  };
  const auto channel = [&](int number) {
    return recording_.Excerpt(number, sample_at(utterance.start), sample_at(end));
  };
  Audio audio = channel(utterance.channel.value_or(0));
  audio.cut_short = recording_.cut_short;
  if (utterance.channel || recording_.channels == 1) return audio;
  for (int number = 1; number < recording_.channels; ++number) {
    std::ranges::transform(audio.samples, channel(number).samples, audio.samples.begin(),
                           std::plus());
  }
  for (float& sample : audio.samples) sample /= static_cast<float>(recording_.channels);
  return audio;
}

std::vector<AudioFacts> SurveyAudio(SpeechCorpus& corpus, ThreadPool& pool) {
  std::vector<Finding> findings(corpus.utterances.size());
  std::vector<UtteranceReader> readers(pool.size());
  pool.ParallelFor(static_cast<int>(findings.size()), [&](int index, int worker) {
    findings[index] = Examine(corpus.utterances[index], readers[worker]);
  });

  std::vector<CorpusUtterance> kept;
  std::vector<AudioFacts> facts;
  std::unordered_map<uint64_t, size_t> first_with_hash;
  for (size_t i = 0; i < findings.size(); ++i) {
    CorpusUtterance& utterance = corpus.utterances[i];
    if (!findings[i].problem.kind.empty()) {
      corpus.problems.push_back(findings[i].problem);
      if (findings[i].problem.left_out) continue;
    }
    const auto [first, is_new] = first_with_hash.emplace(findings[i].facts.hash, kept.size());
    if (is_new) {
      kept.push_back(std::move(utterance));
      facts.push_back(findings[i].facts);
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
