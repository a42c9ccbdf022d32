#include "text/scoring.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/log.h"
#include "base/strings.h"
#include "io/symbol-table.h"
#include "io/table.h"

namespace hearken {
namespace {

using Words = std::vector<std::string>;
using Ids = std::vector<int32_t>;

Ids ToIds(const TableReader<Words>& reader, const Words& words, bool characters,
          SymbolTable& symbols) {
  Ids ids;
  for (const std::string& word : words) {
    for (std::string_view rest = word; !rest.empty();) {
      const size_t length = characters ? Utf8CharacterLength(rest) : rest.size();
      if (length == 0) {
        throw Error("{}: \"{}\" is not UTF-8; convert the file with iconv", reader.Where(),
                    Printable(word));
      }
      ids.push_back(symbols.Add(rest.substr(0, length)));
      rest.remove_prefix(length);
    }
  }
  return ids;
}

void WriteDetails(const Ids& reference, const Ids& hypothesis, const SymbolTable& symbols,
                  Output& output) {
  constexpr std::array kNames{"correct", "insertion", "deletion", "substitution"};
  auto said = reference.begin();
  auto heard = hypothesis.begin();
  for (const Edit edit : AlignEdits(reference, hypothesis)) {
    std::string line = kNames[static_cast<int>(edit)];
    if (edit != Edit::kInsertion) line += ' ' + symbols.Symbol(*said++);
    if (edit == Edit::kInsertion || edit == Edit::kSubstitution) {
      line += ' ' + symbols.Symbol(*heard);
    }
    if (edit != Edit::kDeletion) ++heard;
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
}

std::string Score::Report() const {
  return fmt::format(
      "%{} {:.2f} [ {} / {}, {} ins, {} del, {} sub ]{}\n"
      "%SER {:.2f} [ {} / {} ]\n"
      "Scored {} sentences, {} not present in hyp.\n",
      characters ? "CER" : "WER", Percent(edits.total(), reference_length), edits.total(),
      reference_length, edits.insertions, edits.deletions, edits.substitutions,
      missing_hypotheses > 0 ? " [PARTIAL]" : "", Percent(wrong_sentences, sentences),
      wrong_sentences, sentences, sentences, missing_hypotheses);
}

Score ScoreTranscripts(const ScoringOptions& options, const std::string& references,
                       const std::string& hypotheses, const std::string& details) {
  if (options.mode != "strict" && options.mode != "present" && options.mode != "all") {
    throw UsageError("--mode is \"{}\" but must be strict, present or all",
                     Printable(options.mode));
  }
  TableReader<Words> reference_reader(references);
  TableReader<Words> hypothesis_reader(hypotheses);
  std::optional<Output> details_output;
  if (!details.empty()) details_output.emplace(details);

  SymbolTable symbols;
  std::unordered_map<std::string, Ids> unscored;
  for (const auto& [key, words] : hypothesis_reader) {
    unscored.emplace(key, ToIds(hypothesis_reader, words, options.cer, symbols));
  }

  Score score;
  score.characters = options.cer;
  for (const auto& [key, words] : reference_reader) {
    Ids hypothesis;
    if (auto found = unscored.extract(key)) {
      hypothesis = std::move(found.mapped());
    } else if (options.mode == "strict") {
      throw Error("{}: there is no hypothesis for it; --mode=present or --mode=all scores the rest",
                  reference_reader.Where());
    } else {
      ++score.missing_hypotheses;
      if (options.mode == "present") continue;
    }
    const Ids reference = ToIds(reference_reader, words, options.cer, symbols);
    AddSentence(reference, hypothesis, score);
    if (details_output) WriteDetails(reference, hypothesis, symbols, *details_output);
  }

  if (score.sentences + score.missing_hypotheses == 0) {
    throw Error("{} holds no references; check the step that made it", references);
  }
  if (score.sentences == 0) {
    throw Error("no key of {} is in {}; check that both are of the same data set", references,
                hypotheses);
  }
  if (score.reference_length == 0 && score.edits.total() > 0) {
    throw Error("{} has no words, so the {} insertions have no rate; check the references",
                references, score.edits.total());
  }
  if (!unscored.empty()) {
    const auto first = std::min_element(unscored.begin(), unscored.end());
    LogWarning("hypotheses with no reference were not scored: {}, the first of them {}",
               unscored.size(), Printable(first->first));
  }
  if (details_output) details_output->Close();
  return score;
}

}  // namespace hearken
