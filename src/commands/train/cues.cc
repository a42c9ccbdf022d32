#include "commands/train/cues.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/counted.h"
#include "base/log.h"
#include "commands/train/screening.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

bool EndsSentence(const CorpusUtterance& cue, const CorpusUtterance& next,
                  const std::string& language) {
  std::string text = cue.raw_text + ' ' + next.raw_text;
  std::ranges::replace(text, '\n', ' ');
  return std::ranges::any_of(FindSentenceEnds(text, language), [&](size_t end) {
    return end >= cue.raw_text.size() && end <= cue.raw_text.size() + 1;
  });
}

// Their places in the corpus, in order of time.
std::vector<std::vector<size_t>> GroupCuesByRecording(const SpeechCorpus& corpus) {
  std::map<std::string_view, std::vector<size_t>> cues;
  for (size_t i = 0; i < corpus.utterances.size(); ++i) {
    if (corpus.utterances[i].is_cue) cues[corpus.utterances[i].recording].push_back(i);
  }
  std::vector<std::vector<size_t>> groups;
  for (auto& [recording, members] : cues) {
    std::ranges::stable_sort(members, {},
                             [&](size_t i) { return corpus.utterances[i].span.start; });
    groups.push_back(std::move(members));
  }
  return groups;
}

}  // namespace

CuesByRecording SetCuesAside(SpeechCorpus& corpus) {
  CuesByRecording aside;
  for (const std::vector<size_t>& cues : GroupCuesByRecording(corpus)) {
    const CorpusUtterance& first = corpus.utterances[cues[0]];
    CorpusUtterance whole;
    whole.key = first.recording;
    whole.audio = first.audio;
    whole.where = first.where.substr(0, first.where.rfind(':'));
    whole.is_cue = true;
    for (const size_t place : cues) {
      CorpusUtterance& cue = corpus.utterances[place];
      whole.text += (whole.text.empty() ? "" : " ") + cue.text;
      whole.AppendCue(cue.raw_text, cue.speaker);
      aside[whole.key].push_back(std::exchange(cue, {}));
    }
    corpus.utterances[cues[0]] = std::move(whole);
  }
  std::erase_if(corpus.utterances,
                [](const CorpusUtterance& utterance) { return utterance.key.empty(); });
  return aside;
}

void JoinAbuttingCues(SpeechCorpus& corpus, std::vector<AudioFacts>& audio) {
  constexpr double kShortestPause = 0.1;
  constexpr double kLongestJoined = 15;
  const auto end_of = [&](size_t i) { return corpus.utterances[i].span.start + audio[i].seconds; };
  size_t joined = 0;
  for (const std::vector<size_t>& cues : GroupCuesByRecording(corpus)) {
    size_t first = cues[0];
    for (const size_t next : std::span(cues).subspan(1)) {
      CorpusUtterance& cue = corpus.utterances[first];
      CorpusUtterance& other = corpus.utterances[next];
      if (cue.speaker != other.speaker || other.span.start - end_of(first) >= kShortestPause ||
          end_of(next) < end_of(first) || end_of(next) - cue.span.start > kLongestJoined ||
          EndsSentence(cue, other, corpus.rules.language)) {
        first = next;
        continue;
      }
      cue.text += ' ' + other.text;
      cue.raw_text += ' ' + other.raw_text;
      cue.span.end = other.span.end;
      audio[first].seconds = end_of(next) - cue.span.start;
      other.key.clear();
      ++joined;
    }
  }
  if (joined == 0) return;
  LogInfo("joined {} to the one before, which ends in mid-sentence", Counted(joined, "cue"));
  SortByKey(corpus, audio);
}

}  // namespace hearken
