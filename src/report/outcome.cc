#include "report/outcome.h"

#include "base/strings.h"
#include "lexicon/speller.h"
#include "recognizer/tuning/word-errors.h"
#include "text/text-breaks.h"
#include "text/words.h"

namespace hearken {
namespace {

// Costs closer than this are equal but for rounding.
constexpr double kTie = 0.01;

std::vector<std::string> WordsOf(const Transcript& transcript) {
  std::vector<std::string> words(transcript.words.size());
  std::ranges::transform(transcript.words, words.begin(), &Transcript::Word::text);
  return words;
}

// All the chunks' frames, one after the other.
Matrix Concatenate(std::span<const ScoreChunk> chunks, int cols) {
  std::vector<float> values;
  for (const ScoreChunk& chunk : chunks)
    values.insert(values.end(), chunk.scores.values().begin(), chunk.scores.values().end());
  const int rows = static_cast<int>(values.size() / cols);
  return {rows, cols, std::move(values)};
}

// Enough for any spelling of the words, with a separator after each and a blank after every unit.
int AmpleFrames(const CompactGraph& graph, std::span<const int32_t> words) {
  size_t units = 1;
  for (const int32_t word : words) {
    for (const compact::Spelling& spelling : graph.Spellings(word)) units += spelling.length + 1;
  }
  return static_cast<int>(2 * units);
}

}  // namespace

int64_t Outcome::Count(Edit edit) const {
  return std::ranges::count(words, edit, &AlignedWord::edit);
}

ErrorAnalyzer::ErrorAnalyzer(const GraphDirectory& graph, const DecoderSettings& settings)
    : graph_(graph), settings_(settings), decoder_(graph, settings, nullptr) {
  HEARKEN_CHECK(!settings.needs_lattice() && settings.hotwords.empty());
}

std::vector<AlignedWord> ErrorAnalyzer::Align(const std::vector<std::string>& said,
                                              const std::vector<std::string>& heard) const {
  std::vector<AlignedWord> words;
  auto next_said = said.begin();
  auto next_heard = heard.begin();
  for (const Edit edit : AlignUnits(said, heard, graph_.settings().language)) {
    words.push_back({edit, edit == Edit::kInsertion ? "" : *next_said++,
                     edit == Edit::kDeletion ? "" : *next_heard++});
  }
  return words;
}

Outcome ErrorAnalyzer::Analyze(const std::vector<std::string>& reference,
                               const Transcript& transcript, std::span<const ScoreChunk> chunks) {
  Outcome outcome;
  outcome.words = Align(SplitForScoring(reference), ScoringUnits(transcript));
  if (outcome.errors() == 0) return outcome;
  const Matrix scores = Concatenate(chunks, graph_.tokens().size());
  outcome.diagnosis = scores.empty()
                          ? Diagnosis{Cause::kAcoustics, "No speech was found in the audio."}
                          : Diagnose(reference, transcript, scores);
  return outcome;
}

// Nothing if the graph lacks a word, or without a lexicon one of its tokens.
std::optional<std::vector<int32_t>> ErrorAnalyzer::FindIds(
    std::span<const std::string> words) const {
  std::vector<std::string_view> names(words.begin(), words.end());
  if (graph_.settings().lexicon_free) {
    const SpelledText spelled = SpellText(graph_.tokens(), names, graph_.settings().language);
    if (!spelled.unknown_word.empty()) return std::nullopt;
    names.clear();
    for (const int32_t unit : spelled.units) names.emplace_back(graph_.tokens().UnitName(unit));
  }
  std::vector<int32_t> ids;
  for (const std::string_view name : names) {
    const std::optional<int32_t> id = graph_.FindWord(name, graph_.settings().language);
    if (!id || !graph_.graph().HasArcs(*id)) return std::nullopt;
    ids.push_back(*id);
  }
  return ids;
}

Diagnosis ErrorAnalyzer::Diagnose(const std::vector<std::string>& reference,
                                  const Transcript& transcript, ConstMatrixView scores) {
  if (const auto ids = FindIds(reference)) {
    if (transcript.rejected && ForceWords(graph_.graph(), settings_.ForSearch(), *ids, scores))
      return {Cause::kAcoustics, "It was rejected, as no sentence of the graph fits the sound."};
    const Found found = decoder_.Search(scores);
    if (found && found->path.words == *ids)
      return {Cause::kLanguageModel, "The error disappears if the audio is not cut at its pauses."};
    return Compare(*ids, found, scores);
  }
  std::vector<std::string> missed;
  for (const AlignedWord& word : Align(reference, WordsOf(transcript))) {
    if (word.edit != Edit::kCorrect && word.edit != Edit::kInsertion && !FindIds({&word.said, 1})) {
      missed.push_back(word.said);
    }
  }
  if (missed.empty()) return DiagnoseKnownWords(reference, scores);
  return {Cause::kVocabulary,
          fmt::format("The graph lacks {}.", NameSome({missed.begin(), missed.end()})), missed};
}

// Words that the graph lacks cannot be forced, but these were spelled rightly and so are not the
// cause. They are cut from the text, and their frames are made blank.
Diagnosis ErrorAnalyzer::DiagnoseKnownWords(const std::vector<std::string>& reference,
                                            ConstMatrixView scores) {
  DecoderSettings in_frames = settings_;
  in_frames.times = true;
  in_frames.frame_shift = 1;
  PosteriorDecoder timer(graph_, in_frames, nullptr);
  const Found timed = timer.Search(scores);
  const Transcript transcript = timed ? timer.Describe(*timed) : Transcript();
  const auto frame_of = [&](size_t word) {
    return word < transcript.words.size() ? static_cast<int>(transcript.words[word].start)
                                          : scores.rows();
  };
  Matrix rest(scores);
  std::vector<std::string> known;
  size_t heard = 0;
  for (const AlignedWord& word : Align(reference, WordsOf(transcript))) {
    if (word.edit != Edit::kInsertion && FindIds({&word.said, 1})) {
      known.push_back(word.said);
    } else if (word.edit == Edit::kCorrect) {
      for (int frame = frame_of(heard); frame < frame_of(heard + 1); ++frame) {
        std::ranges::fill(rest.Row(frame), -1e4F);
        rest(frame, 0) = 0;
      }
    }
    heard += word.edit == Edit::kDeletion ? 0 : 1;
  }
  const auto ids = FindIds(known);
  if (!ids) return {Cause::kVocabulary, "The graph lacks the token between words."};
  const Found found = decoder_.Search(rest);
  if (found && found->path.words == *ids) {
    return {Cause::kLanguageModel,
            "The error disappears when the words that the graph lacks are cut out."};
  }
  return Compare(*ids, found, rest);
}

Diagnosis ErrorAnalyzer::Compare(std::span<const int32_t> reference, const Found& found,
                                 ConstMatrixView scores) const {
  const CompactGraph& graph = graph_.graph();
  const CompactDecoderOptions options = settings_.ForSearch();
  constexpr const char* kTooShort = "The audio is too short for the reference.";
  // The test below takes time with the square of the reference's length.
  if (std::ssize(reference) > scores.rows()) return {Cause::kAcoustics, kTooShort};
  const std::optional<Path> forced = ForceWords(graph, options, reference, scores);
  if (!forced) {
    const Matrix anything(AmpleFrames(graph, reference), scores.cols());
    if (ForceWords(graph, options, reference, anything)) return {Cause::kAcoustics, kTooShort};
    return {Cause::kLanguageModel, "The grammar does not allow the reference."};
  }
  if (!found || found->partial) {
    return {Cause::kSearch, "The search reached no sentence's end, though the reference does."};
  }
  // What the reference costs more than the result.
  const double acoustic = forced->acoustic_cost - found->path.acoustic_cost;
  const double language = settings_.lm_weight * (forced->graph_cost - found->path.graph_cost);
  if (acoustic + language < -kTie) {
    return {Cause::kSearch,
            fmt::format("The reference scores {:.1f} better, but the search lost it.",
                        -acoustic - language)};
  }
  const auto verdict = [](double cost) {
    if (std::abs(cost) <= kTie) return std::string("the same");
    return fmt::format("{:.1f} {}", std::abs(cost), cost < 0 ? "better" : "worse");
  };
  return {acoustic > kTie ? Cause::kAcoustics : Cause::kLanguageModel,
          fmt::format("The reference scores {} on sound, and {} on language.", verdict(acoustic),
                      verdict(language))};
}

}  // namespace hearken
