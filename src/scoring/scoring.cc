#include "scoring/scoring.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "table/table.h"
#include "text/symbol-table.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

using Words = std::vector<std::string>;
using Ids = std::vector<int32_t>;

// Turns one table's words into ids, and watches for text that would count as errors unfairly.
class Transcripts {
 public:
  Transcripts(const std::string& rspecifier, const ScoringOptions& options, SymbolTable& symbols)
      : reader_(rspecifier), options_(options), symbols_(symbols) {}

  bool Next() {
    entry_ = reader_.Next();
    if (entry_ == nullptr) return false;
    if (!warned_ && SplitText(key()).size() > 1) {
      warned_ = true;
      LogWarning("{}: a space such as U+00A0 does not end a key; replace it with a plain one",
                 Where());
    }
    ids_.clear();
    for (const std::string& word :
         options_.mixed ? SplitForScoring(entry_->value) : entry_->value) {
      letter_case_.Add(word);
      AddWord(Composed(word));
    }
    return true;
  }

  const std::string& key() const { return entry_->key; }
  const Ids& ids() const { return ids_; }
  std::string Where() const { return reader_.Where(); }
  LetterCase letter_case() const { return letter_case_.result(); }

 private:
  void AddWord(std::string_view word) {
    while (!word.empty()) {
      const size_t length = options_.cer ? Utf8CharacterLength(word) : word.size();
      HEARKEN_CHECK(length > 0);
      ids_.push_back(symbols_.Add(word.substr(0, length)));
      word.remove_prefix(length);
    }
  }

  TableReader<Words> reader_;
  const ScoringOptions& options_;
  SymbolTable& symbols_;
  TableReader<Words>::Entry* entry_ = nullptr;
  Ids ids_;
  CaseSurvey letter_case_;
  bool warned_ = false;
};

void WriteDetails(const Ids& reference, const Ids& hypothesis, const SymbolTable& symbols,
                  Output& output) {
  constexpr std::array kNames{"correct", "insertion", "deletion", "substitution"};
  auto ref = reference.begin();
  auto hyp = hypothesis.begin();
  for (const Edit edit : AlignEdits(reference, hypothesis)) {
    std::string line = kNames[static_cast<int>(edit)];
    if (edit != Edit::kInsertion) line += ' ' + symbols.Symbol(*ref++);
    if (edit == Edit::kInsertion || edit == Edit::kSubstitution) {
      line += ' ' + symbols.Symbol(*hyp);
    }
    if (edit != Edit::kDeletion) ++hyp;
    output.Write(line + '\n');
  }
}

void AddSentence(const Ids& reference, const Ids& hypothesis, Score& score) {
  const EditCounts edits = CountEdits(reference, hypothesis);
  score.edits.insertions += edits.insertions;
  score.edits.deletions += edits.deletions;
  score.edits.substitutions += edits.substitutions;
  score.reference_length += std::ssize(reference);
  score.wrong_sentences += edits.total() > 0 ? 1 : 0;
  ++score.sentences;
}

// Rounded through a float, so that the last digit is Kaldi's.
float Percent(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<float>(100.0 * part / whole);
}

}  // namespace

void ScoringOptions::Register(Options& options) {
  options.Add("mode", &mode,
              "For a reference with no hypothesis: strict fails, present leaves it out, and all "
              "counts its words as deleted.");
  options.Add("cer", &cer,
              "Score UTF-8 characters and print %CER; the spaces between words are not counted.");
  options.Add("mixed", &mixed,
              "Score Chinese, Japanese and Thai by characters, and other scripts by words.");
}

std::string Score::RateLine() const {
  return fmt::format("%{} {:.2f} [ {} / {}, {} ins, {} del, {} sub ]{}", characters ? "CER" : "WER",
                     Percent(edits.total(), reference_length), edits.total(), reference_length,
                     edits.insertions, edits.deletions, edits.substitutions,
                     missing_hypotheses > 0 ? " [PARTIAL]" : "");
}

std::string Score::Report() const {
  return fmt::format("{}\n%SER {:.2f} [ {} / {} ]\nScored {} sentences, {} not present in hyp.\n",
                     RateLine(), Percent(wrong_sentences, sentences), wrong_sentences, sentences,
                     sentences, missing_hypotheses);
}

Score ScoreTranscripts(const ScoringOptions& options, const std::string& references,
                       const std::string& hypotheses, const std::string& details) {
  if (options.cer && options.mixed) throw UsageError("give only one of --cer and --mixed");
  SymbolTable symbols;
  Transcripts ref(references, options, symbols);
  Transcripts hyp(hypotheses, options, symbols);
  std::optional<Output> details_output;
  if (!details.empty()) details_output.emplace(details);

  std::unordered_map<std::string, Ids> unscored;
  while (hyp.Next()) unscored.emplace(hyp.key(), hyp.ids());

  Score score;
  score.characters = options.cer;
  while (ref.Next()) {
    Ids hypothesis;
    if (auto found = unscored.extract(ref.key())) {
      hypothesis = std::move(found.mapped());
    } else if (options.mode == ScoringMode::kStrict) {
      throw Error("{}: there is no hypothesis for it; --mode=present or --mode=all scores the rest",
                  ref.Where());
    } else {
      ++score.missing_hypotheses;
      if (options.mode == ScoringMode::kPresent) continue;
    }
    WithContext(ref.Where(), [&] { AddSentence(ref.ids(), hypothesis, score); });
    if (details_output) WriteDetails(ref.ids(), hypothesis, symbols, *details_output);
  }

  if (score.sentences + score.missing_hypotheses == 0) {
    throw Error("{} holds no references; check the step that made it", references);
  }
  if (score.sentences == 0) {
    throw Error("no key of {} is in {}; check that both are of the same data set", references,
                hypotheses);
  }
  if (score.reference_length == 0 && score.edits.total() > 0) {
    throw Error("{} has no words, so there is no error rate for {}; check the references",
                references, Counted(score.edits.total(), "insertion"));
  }
  if (!unscored.empty()) {
    const auto first = std::min_element(unscored.begin(), unscored.end());
    LogWarning("left out {} with no reference, starting with {}",
               Counted(unscored.size(), "hypothesis", "hypotheses"), Printable(first->first));
  }
  if (std::set{ref.letter_case(), hyp.letter_case()} ==
      std::set{LetterCase::kLower, LetterCase::kUpper}) {
    LogWarning("one of {} and {} is in capitals and the other is not, and case matters", references,
               hypotheses);
  }
  if (details_output) details_output->Close();
  return score;
}

}  // namespace hearken
