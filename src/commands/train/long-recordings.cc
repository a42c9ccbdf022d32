#include "commands/train/long-recordings.h"

#include <algorithm>
#include <utility>

#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "base/random.h"
#include "base/strings.h"
#include "commands/segment/segmenter.h"
#include "commands/train/cuts-file.h"
#include "commands/train/screening.h"
#include "io/files.h"

namespace hearken {
namespace {

constexpr double kLongestUncut = 30;

struct LongRecording {
  CorpusUtterance whole;
  AudioFacts facts;
  size_t place;  // In the corpus.
  Segmentation cuts = {};
};

std::vector<LongRecording> ListLongRecordings(const SpeechCorpus& corpus,
                                              std::span<const AudioFacts> audio) {
  std::vector<LongRecording> recordings;
  for (size_t i = 0; i < audio.size(); ++i) {
    if (corpus.utterances[i].is_cue || audio[i].seconds > kLongestUncut)
      recordings.push_back({corpus.utterances[i], audio[i], i});
  }
  return recordings;
}

// Of the aligner: its model, and the pronunciations and language that it is given.
uint64_t HashAligner(const CuttingJob& job, const std::string& model, const TextRules& rules) {
  const std::string config = model + "/model.conf";
  uint64_t hash = DeriveSeed(DeriveSeed(0, rules.language),
                             IsRegularFile(config) ? ReadOwnFile(config) : model);
  for (const auto& [word, units] : job.lexicon) {
    hash = DeriveSeed(hash, word);
    for (const std::string& unit : units) hash = DeriveSeed(hash, unit);
  }
  return hash;
}

// The name has the format's version, and a hash of what the pieces depend on. That includes the
// text as typed, whose punctuation ends sentences.
std::string CutsPath(const std::string& work, uint64_t aligner, const LongRecording& recording) {
  uint64_t hash = DeriveSeed(aligner, recording.facts.hash);
  hash = DeriveSeed(DeriveSeed(hash, recording.whole.text), recording.whole.raw_text);
  return fmt::format("{}/cuts/{}-{:016x}.txt", work, kCutsFormatVersion, hash);
}

std::vector<Piece> CutEvenly(double seconds, int64_t words) {
  constexpr double kUsualSeconds = 6;
  const int64_t count = std::min(words, static_cast<int64_t>(seconds / kUsualSeconds) + 1);
  std::vector<Piece> pieces(count);
  for (int64_t i = 0; i < count; ++i) {
    pieces[i] = {seconds * i / count, seconds * (i + 1) / count,
                 static_cast<int32_t>(words * i / count),
                 static_cast<int32_t>(words * (i + 1) / count)};
  }
  return pieces;
}

int64_t CountWords(const LongRecording& recording) {
  return std::ranges::count(recording.whole.text, ' ') + 1;
}

void FindPieces(const CuttingJob& job, const TextRules& rules,
                std::vector<LongRecording>& recordings) {
  const TrainCommandOptions& options = job.options;
  const std::string name = options.from + options.init;
  const uint64_t aligner = HashAligner(job, name, rules);
  std::vector<LongRecording*> left;
  std::vector<CorpusUtterance> wholes;
  double seconds = 0;
  for (LongRecording& recording : recordings) {
    if (const std::string path = CutsPath(job.work, aligner, recording); FileExists(path)) {
      recording.cuts.pieces = ReadCuts(path, static_cast<double>(CountWords(recording)));
      continue;
    }
    seconds += recording.facts.seconds;
    left.push_back(&recording);
    wholes.push_back(recording.whole);
    if (options.dry_run)
      recording.cuts.pieces = CutEvenly(recording.facts.seconds, CountWords(recording));
  }
  if (left.empty()) return;
  LogInfo("{} {}, {}, with {}{}",
          options.dry_run ? "a real run would align and cut" : "aligning and cutting",
          Counted(left.size(), "long recording"), FormatDuration(seconds), name,
          options.dry_run ? "; the figures below are for even cuts" : "");
  if (options.dry_run) return;
  const BackendOptions device{.use_gpu = job.uses_gpu ? UseGpu::kOptional : UseGpu::kNo,
                              .num_threads = job.pool.size()};
  const ModelDirectory model(name, device, {rules.language, true});
  Pronouncer pronouncer(model.graph(), "", rules.language);
  for (const auto& [word, units] : job.lexicon) pronouncer.AddIfPossible(word, units);
  MakeDirectories(job.work + "/cuts");
  SegmentRecordings(model, pronouncer,
                    {.device = device, .raw = options.input.raw.Format(), .shows_progress = true},
                    rules, wholes, [&](size_t i, Segmentation result) {
                      if (result.failure.empty())
                        WriteCuts(CutsPath(job.work, aligner, *left[i]), result.pieces);
                      left[i]->cuts = std::move(result);
                    });
}

// No kind if the recording's pieces are to be used.
CorpusProblem JudgeCuts(const LongRecording& recording) {
  const int64_t kept = CountKeptWords(recording.cuts.pieces);
  const CorpusUtterance& whole = recording.whole;
  if (!whole.is_cue && recording.facts.seconds > kLongestUtterance) {
    if (kept > 0) return {};
    return {"audio that cannot be cut", whole.where,
            recording.cuts.failure.empty() ? kNothingFits : recording.cuts.failure};
  }
  if (2 * kept >= CountWords(recording)) return {};
  return {"text that fits poorly", whole.where,
          whole.is_cue ? "it is cut at its cues' times" : "it is used whole", false};
}

}  // namespace

bool HasLongRecordings(const SpeechCorpus& corpus, std::span<const AudioFacts> audio) {
  return !ListLongRecordings(corpus, audio).empty();
}

void CutByAlignment(const CuttingJob& job, SpeechCorpus& corpus, std::vector<AudioFacts>& audio) {
  std::vector<LongRecording> recordings = ListLongRecordings(corpus, audio);
  FindPieces(job, corpus.rules, recordings);
  SegmentedCorpus segmented(corpus.rules, corpus.utterances);
  SpeechCorpus by_cues;
  size_t cut = 0;
  for (const LongRecording& recording : recordings) {
    const CorpusProblem problem = JudgeCuts(recording);
    if (problem.kind.empty() || problem.left_out || recording.whole.is_cue)
      corpus.utterances[recording.place].key.clear();
    if (!problem.kind.empty()) {
      corpus.problems.push_back(problem);
      if (recording.whole.is_cue)
        std::ranges::copy(job.cues.at(recording.whole.key), std::back_inserter(by_cues.utterances));
      continue;
    }
    ++cut;
    segmented.Add(recording.whole, recording.cuts.pieces);
    for (size_t i = audio.size() - corpus.utterances.size(); i < segmented.utterances.size(); ++i) {
      const AudioSpan& span = segmented.utterances[i].span;
      audio.push_back({recording.facts.sample_rate, span.end.value() - span.start});
    }
  }
  if (cut > 0) LogInfo("cut {} into {}", Counted(cut, "recording"), segmented.Summary());
  if (!job.options.dry_run) {
    WriteFile(job.work + "/doubtful.tsv", segmented.FormatDoubtful());
    if (!segmented.doubtful.empty())
      LogInfo("{}/doubtful.tsv lists the stretches that were left out", job.work);
  }
  std::ranges::move(segmented.utterances, std::back_inserter(corpus.utterances));
  std::ranges::copy(SurveyAudio(by_cues, job.pool, job.options.input.raw.Format()),
                    std::back_inserter(audio));
  std::ranges::move(by_cues.utterances, std::back_inserter(corpus.utterances));
  std::ranges::move(by_cues.problems, std::back_inserter(corpus.problems));
  SortByKey(corpus, audio);
}

}  // namespace hearken
