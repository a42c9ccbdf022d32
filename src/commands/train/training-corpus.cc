#include "commands/train/training-corpus.h"

#include <fmt/format.h>

#include <filesystem>
#include <span>
#include <tuple>

#include "base/counted.h"
#include "base/log.h"
#include "commands/train/cues.h"
#include "commands/train/long-recordings.h"
#include "commands/train/training-data.h"
#include "io/output.h"

namespace hearken {
namespace {

void RequireNoSpeechInNoises(const SpeechCorpus& corpus, const std::string& noise_dir) {
  if (noise_dir.empty()) return;
  const std::string folder = std::filesystem::canonical(noise_dir) / "";
  for (const CorpusUtterance& utterance : corpus.utterances) {
    std::error_code ignored;
    if (std::filesystem::canonical(utterance.audio, ignored).string().starts_with(folder)) {
      throw Error(
          "--noise-dir holds {}, which is speech of the corpus; name a folder of recordings "
          "without speech",
          utterance.audio);
    }
  }
}

std::string FormatProblems(const SpeechCorpus& corpus) {
  std::string text;
  for (const std::vector<const CorpusProblem*>& group : GroupProblems(corpus.problems)) {
    for (const CorpusProblem* problem : group) {
      text += fmt::format("{}: {} ({}): {}\n", problem->where, problem->kind,
                          problem->left_out ? "left out" : "kept", problem->detail);
    }
  }
  return text;
}

}  // namespace

TrainingCorpus::TrainingCorpus(const std::string& path, const TrainContext& context,
                               const TrainingSources& sources)
    : speech(ReadSpeechCorpus(path, {sources.rules, context.options.input.allow_commands})),
      dictionary(sources.lexicon, speech.rules),
      context_(context),
      sources_(sources) {}

void TrainingCorpus::ReadAudio(bool can_align, WorkLock& lock) {
  const TrainCommandOptions& options = context_.options;
  // A run on stored features must keep the utterances that those were made of.
  const bool may_cut = !HoldsRunOnFeatures(context_.work);
  const CuesByRecording cues = may_cut && can_align ? SetCuesAside(speech) : CuesByRecording();
  LogInfo("found {} in {}; checking their audio",
          Counted(speech.utterances.size() + speech.CountLeftOut(), "utterance"), speech.layout);
  RequireNoSpeechInNoises(speech, options.noise_dir);
  audio = SurveyAudio(speech, context_.pool, options.input.raw.Format());
  if (!may_cut) return;
  if (can_align && HasLongRecordings(speech, audio)) {
    if (!options.dry_run) lock.Acquire();
    const size_t entries = sources_.init ? sources_.lexicon.size() : 0;
    CutByAlignment({options, std::span(sources_.lexicon).first(entries), cues, context_.work,
                    context_.pool, context_.backend.is_gpu()},
                   speech, audio);
  }
  JoinAbuttingCues(speech, audio);
}

void TrainingCorpus::Screen(double frame_shift, WorkLock& lock) {
  constexpr int kExamplesShown = 3;
  const bool dry_run = context_.options.dry_run;
  DropUntrainable(speech, audio, frame_shift, dictionary);
  if (sources_.init)
    dictionary.KeepUnitsOf(sources_.init->graph.tokens(), sources_.init_has_letters);
  const size_t count = speech.utterances.size();
  if (!dry_run && count >= 2) {
    lock.Acquire();
    WriteFile(context_.work + "/problems.txt", FormatProblems(speech));
  }
  LogProblems(speech.problems, dry_run ? -1 : kExamplesShown);
  if (count < 2) {
    throw Error(
        "{} of the utterances can be used, and training needs at least 2; fix the problems above. "
        "If sound transcripts did not fit long recordings, align them with a stronger model, by "
        "--from or hearken segment",
        count);
  }
  if (!speech.problems.empty() && !dry_run)
    LogInfo("{} lists every problem", PathInModel(context_.model_dir, "work/problems.txt"));
  LogContents(speech, audio, dictionary);
  std::tie(train, valid) = SplitCorpus(speech, audio);
}

void TrainingCorpus::Write() {
  const std::string& work = context_.work;
  WriteKaldiData(train.utterances, work + "/data/train");
  WriteKaldiData(valid.utterances, work + "/data/valid");
  dictionary.Write(work + "/dict");
  Output labels = Output::ToPath(work + "/labels.txt");
  for (const CorpusUtterance& utterance : speech.utterances) {
    labels.Write(
        fmt::format("{} {}\n", utterance.key, fmt::join(dictionary.Label(utterance.text), " ")));
  }
  labels.Close();
}

}  // namespace hearken
