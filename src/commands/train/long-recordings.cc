#include "commands/train/long-recordings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "base/counted.h"
#include "base/duration.h"
#include "base/log.h"
#include "base/random.h"
#include "base/strings.h"
#include "commands/train/screening.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

constexpr double kLongestUncut = 30;

// A recording to align, and the utterances of the corpus that it stands for, in order of time.
struct LongRecording {
  CorpusUtterance whole;
  AudioFacts facts;
  std::vector<size_t> members;
  std::optional<std::vector<Piece>> pieces = {};
};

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

std::vector<LongRecording> ListLongRecordings(const SpeechCorpus& corpus,
                                              std::span<const AudioFacts> audio) {
  std::vector<LongRecording> recordings;
  for (size_t i = 0; i < audio.size(); ++i) {
    if (!corpus.utterances[i].is_cue && audio[i].seconds > kLongestUncut)
      recordings.push_back({corpus.utterances[i], audio[i], {i}});
  }
  for (const std::vector<size_t>& cues : GroupCuesByRecording(corpus)) {
    LongRecording& recording =
        recordings.emplace_back(LongRecording{corpus.utterances[cues[0]], audio[cues[0]], cues});
    CorpusUtterance& whole = recording.whole;
    for (const size_t cue : std::span(cues).subspan(1)) {
      whole.text += ' ' + corpus.utterances[cue].text;
      whole.raw_text += '\n' + corpus.utterances[cue].raw_text;
      recording.facts.hash = DeriveSeed(recording.facts.hash, audio[cue].hash);
    }
    recording.facts.seconds =
        corpus.utterances[cues.back()].span.start + audio[cues.back()].seconds;
    whole.key = whole.recording;
    whole.span = {};
    whole.where.resize(whole.where.rfind(':'));
  }
  return recordings;
}

// The file has a line for each piece. Its name changes with all that the pieces depend on.
std::string CutsPath(const std::string& work, const std::string& model,
                     const LongRecording& recording) {
  const uint64_t hash = DeriveSeed(DeriveSeed(recording.facts.hash, recording.whole.text), model);
  return fmt::format("{}/cuts/1-{:016x}.txt", work, hash);
}

void WriteCuts(const std::string& path, std::span<const Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += fmt::format("{} {} {} {} {:d}\n", piece.start, piece.end, piece.first_word,
                        piece.end_word, piece.is_doubtful);
  }
  WriteFile(path, text);
}

std::vector<Piece> ReadCuts(const std::string& path, double words) {
  std::vector<Piece> pieces;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    std::vector<double> numbers;
    for (const std::string_view field : SplitWords(lines.line()))
      numbers.push_back(ParseNumber<double>(field).value_or(NAN));
    if (numbers.size() != 5 || !(0 <= numbers[0] && numbers[0] <= numbers[1] && 0 <= numbers[2] &&
                                 numbers[2] <= numbers[3] && numbers[3] <= words))
      throw Error("{} is damaged; remove the file", lines.Where());
    pieces.push_back({numbers[0], numbers[1], static_cast<int32_t>(numbers[2]),
                      static_cast<int32_t>(numbers[3]), numbers[4] != 0});
  }
  return pieces;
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

void FindPieces(const TrainCommandOptions& options, const std::string& work, const TextRules& rules,
                std::vector<LongRecording>& recordings, ThreadPool& pool) {
  const std::string name = options.from + options.init;
  std::vector<LongRecording*> left;
  std::vector<CorpusUtterance> wholes;
  double seconds = 0;
  for (LongRecording& recording : recordings) {
    if (const std::string path = CutsPath(work, name, recording); FileExists(path)) {
      recording.pieces = ReadCuts(path, static_cast<double>(CountWords(recording)));
      continue;
    }
    seconds += recording.facts.seconds;
    left.push_back(&recording);
    wholes.push_back(recording.whole);
    if (options.dry_run)
      recording.pieces = CutEvenly(recording.facts.seconds, CountWords(recording));
  }
  if (left.empty()) return;
  LogInfo("{} {}, {}, with {}{}",
          options.dry_run ? "a real run would align and cut" : "aligning and cutting",
          Counted(left.size(), "long recording"), FormatDuration(seconds), name,
          options.dry_run ? "; the figures below are for even cuts" : "");
  if (options.dry_run) return;
  BackendOptions device;
  device.num_threads = pool.size();
  const ModelDirectory model(name, device, {rules.language, true});
  const Pronouncer pronouncer(model.graph(), "", rules.language);
  MakeDirectories(work + "/cuts");
  SegmentRecordings(model, pronouncer,
                    {.device = device, .raw = options.input.raw.Format(), .shows_progress = true},
                    rules, wholes, [&](size_t i, Segmentation result) {
                      if (!result.failure.empty())
                        return LogWarning("{} could not be aligned: {}", wholes[i].where,
                                          result.failure);
                      WriteCuts(CutsPath(work, name, *left[i]), result.pieces);
                      left[i]->pieces = std::move(result.pieces);
                    });
}

bool IsBetterCut(const LongRecording& recording) {
  if (!recording.pieces) return false;
  if (!recording.whole.is_cue && recording.facts.seconds > kLongestUtterance) return true;
  int64_t kept = 0;
  for (const Piece& piece : *recording.pieces)
    kept += piece.is_doubtful ? 0 : piece.end_word - piece.first_word;
  return 2 * kept >= CountWords(recording);
}

// Those whose keys have been cleared are removed.
void SortByKey(SpeechCorpus& corpus, std::vector<AudioFacts>& audio) {
  std::vector<size_t> order(audio.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t i) -> const std::string& { return corpus.utterances[i].key; });
  std::vector<CorpusUtterance> utterances;
  std::vector<AudioFacts> facts;
  for (const size_t i : order) {
    if (corpus.utterances[i].key.empty()) continue;
    utterances.push_back(std::move(corpus.utterances[i]));
    facts.push_back(audio[i]);
  }
  corpus.utterances = std::move(utterances);
  audio = std::move(facts);
}

bool EndsSentence(const CorpusUtterance& cue, const CorpusUtterance& next,
                  const std::string& language) {
  std::string text = cue.raw_text + ' ' + next.raw_text;
  std::ranges::replace(text, '\n', ' ');
  return std::ranges::any_of(FindSentenceEnds(text, language), [&](size_t end) {
    return end >= cue.raw_text.size() && end <= cue.raw_text.size() + 1;
  });
}

}  // namespace

bool HasLongRecordings(const SpeechCorpus& corpus, std::span<const AudioFacts> audio) {
  return !ListLongRecordings(corpus, audio).empty();
}

void CutByAlignment(const TrainCommandOptions& options, const std::string& work,
                    SpeechCorpus& corpus, std::vector<AudioFacts>& audio, ThreadPool& pool) {
  std::vector<LongRecording> recordings = ListLongRecordings(corpus, audio);
  FindPieces(options, work, corpus.rules, recordings, pool);
  SegmentedCorpus segmented(corpus.utterances);
  size_t replaced = 0;
  for (const LongRecording& recording : recordings) {
    if (!IsBetterCut(recording)) {
      corpus.problems.push_back(
          {"text that fits poorly", recording.whole.where,
           recording.whole.is_cue ? "it is cut at its cues' times" : "it is used whole", false});
      continue;
    }
    segmented.Add(recording.whole, recording.pieces.value());
    for (size_t i = audio.size() - corpus.utterances.size(); i < segmented.utterances.size(); ++i) {
      const AudioSpan& span = segmented.utterances[i].span;
      audio.push_back({recording.facts.sample_rate, span.end.value() - span.start});
    }
    for (const size_t member : recording.members) corpus.utterances[member].key.clear();
    replaced += recording.members.size();
  }
  if (replaced == 0) return;
  LogInfo("recut {} as {}", Counted(replaced, "utterance"), segmented.Summary());
  if (!options.dry_run) {
    WriteFile(work + "/doubtful.tsv", segmented.FormatDoubtful());
    if (!segmented.doubtful.empty()) LogInfo("{}/doubtful.tsv lists those", work);
  }
  std::ranges::move(segmented.utterances, std::back_inserter(corpus.utterances));
  SortByKey(corpus, audio);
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
