#include "commands/aligned-folder.h"

#include <algorithm>
#include <array>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "commands/result-files.h"
#include "io/files.h"

namespace hearken {
namespace {

constexpr std::array kTiers{&Transcript::words, &Transcript::subtitle_words, &Transcript::units};

}  // namespace

AlignedFolder::AlignedFolder(std::string path, const std::vector<const TranscriptFormat*>& formats,
                             const SpeechCorpus& corpus, bool overwrite)
    : path_(std::move(path)), ranking_path_(ResultPath(path_, "ranking", ".tsv", false)) {
  std::vector<std::string> keys;
  for (const CorpusUtterance& utterance : corpus.utterances) {
    keys.push_back(utterance.is_timed ? utterance.recording : utterance.key);
    if (!utterance.is_timed) continue;
    ++recordings_[utterance.recording].pending;
    recordings_[utterance.recording].speakers.insert(utterance.speaker);
  }
  std::vector<std::string> lost;
  for (const CorpusProblem& problem : corpus.problems) {
    if (!problem.left_out) continue;
    left_out_ += problem.is_failure ? 1 : 0;
    if (!problem.key.empty() && (problem.is_failure || problem.kind == "missing audio"))
      lost.push_back(problem.key);
  }
  keys.insert(keys.end(), lost.begin(), lost.end());

  ResultGuard guard(overwrite);
  guard.RequireWritable(ranking_path_);
  std::vector<std::pair<const TranscriptFormat*, bool>> joint;
  for (const TranscriptFormat* format : formats) {
    if (!format->holds_many) {
      separate_.push_back(format);
      for (const std::string& key : keys) guard.RequireWritable(PathOf(key, *format));
      continue;
    }
    for (const bool of_units : {false, true}) {
      if (of_units && format->id == FormatId::kJson) continue;  // It has them beside the words.
      guard.RequireWritable(PathOf(of_units ? "units" : "words", *format));
      joint.emplace_back(format, of_units);
    }
  }
  if (corpus.utterances.empty() && !IsDirectory(path_)) return;
  MakeDirectories(path_);
  for (const auto& [format, of_units] : joint) {
    joint_.push_back(
        {format, of_units, Output::ToPath(PathOf(of_units ? "units" : "words", *format))});
  }
  for (const std::string& key : lost) RemoveResults(key);
}

std::string AlignedFolder::PathOf(std::string_view key, const TranscriptFormat& format) const {
  return ResultPath(path_, key, format.extension, true);
}

void AlignedFolder::RemoveResults(const std::string& key) const {
  for (const TranscriptFormat* format : separate_) RemoveStaleResult(PathOf(key, *format));
}

void AlignedFolder::Write(const std::string& key, const Transcript& transcript) {
  try {
    for (const TranscriptFormat* format : separate_)
      WriteFile(PathOf(key, *format), format->write(key, transcript));
  } catch (const Error& error) {
    RemoveResults(key);
    LogWarning("{}", error.what());
    ++left_out_;
  }
  Transcript units;
  units.words = transcript.units;
  for (JointFile& file : joint_)
    file.output.Write(file.format->write(key, file.of_units ? units : transcript));
}

void AlignedFolder::Gather(const CorpusUtterance& utterance, const AlignedUtterance& aligned) {
  Recording& recording = recordings_[utterance.recording];
  Transcript& whole = recording.transcript;
  const double offset = utterance.span.start;
  for (const auto tier : kTiers) {
    for (Transcript::Word word : aligned.transcript.*tier) {
      word.start += offset;
      word.end += offset;
      if (recording.speakers.size() > 1) word.speaker = utterance.speaker;
      (whole.*tier).push_back(std::move(word));
    }
  }
  if (aligned.failure.empty()) {
    ++recording.aligned;
    whole.language = aligned.transcript.language;
    whole.duration = std::max(
        {whole.duration, utterance.recording_seconds, offset + aligned.transcript.duration});
  }
  if (--recording.pending > 0) return;
  for (const auto tier : kTiers)
    std::ranges::stable_sort(whole.*tier, {}, &Transcript::Word::start);
  recording.aligned > 0 ? Write(utterance.recording, whole) : RemoveResults(utterance.recording);
  recordings_.erase(utterance.recording);
}

void AlignedFolder::Add(const CorpusUtterance& utterance, AlignedUtterance aligned) {
  const std::string& key = utterance.key;
  if (utterance.is_timed) {
    Gather(utterance, aligned);
  } else {
    aligned.failure.empty() ? Write(key, aligned.transcript) : RemoveResults(key);
  }
  if (!aligned.failure.empty()) return tally_.Skip(key, aligned.failure);
  if (aligned.cut_short) LogWarning("{} is cut short or damaged", utterance.audio);
  if (aligned.unsaid_words > 0) {
    LogWarning("{}: no times for {} of its {}, which could not be found in the audio", key,
               aligned.unsaid_words, Counted(aligned.words, "word"));
  }
  suspect_transcripts_ += aligned.suspects[0].score >= kSuspectScore ? 1 : 0;
  std::ranges::move(aligned.suspects, std::back_inserter(suspects_));
  wildcards_.insert(aligned.wildcards.begin(), aligned.wildcards.end());
  tally_.Done();
}

void AlignedFolder::Finish() {
  if (tally_.done() == 0) {
    for (const JointFile& file : joint_) RemoveStaleResult(file.output.name());
    RemoveStaleResult(ranking_path_);
    if (tally_.skipped() == 0) throw Error("the corpus has no recording with a usable transcript");
  }
  tally_.RequireSome();
  for (JointFile& file : joint_) file.output.Close();
  WriteFile(ranking_path_, FormatRanking(std::move(suspects_)));
  if (!wildcards_.empty()) {
    LogWarning(
        "these words have no pronunciation, so they were matched to any sound: {}; write them "
        "out in the model's letters, or give a --lexicon",
        NameSome({wildcards_.begin(), wildcards_.end()}));
  }
  tally_.Report();
  LogInfo("{} of {} transcripts score {} or more and are probably wrong; see {}",
          suspect_transcripts_, tally_.done(), kSuspectScore, ranking_path_);
  if (const int64_t failed = tally_.skipped() + left_out_; failed > 0) {
    throw Error("{} of {} recordings could not be aligned; the rest are done", failed,
                failed + tally_.done());
  }
}

}  // namespace hearken
