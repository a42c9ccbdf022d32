#include "base/strings.h"
#include "base/tool.h"
#include "io/output.h"
#include "lexicon/labeler.h"
#include "text/transcripts.h"
#include "text/words.h"

namespace hearken {
namespace {

void Run(CommandLine& cli) {
  cli.Describe(
      "Print the CTC labels of transcripts, as Eesen's prep_ctc_trans.py does.\n"
      "A word gets the labels of its last lexicon entry, and an unknown word those of <unk-word>.\n"
      "The labels of <space-word>, if it is given, go between words.",
      "prep-ctc-trans data/lang/lexicon_numbers.txt data/train/text '<UNK>' '<SPACE>'");
  cli.AcceptScriptOptions();
  const auto [lexicon_name, text_name, oov_word, space_word] =
      cli.Parse("lexicon-numbers", "text", "unk-word", "[space-word]");

  LineReader lexicon(lexicon_name);
  const Labeler labeler(lexicon, oov_word, space_word);
  // Held back until all is well: recipes pipe it into gzip, which hides a failure.
  std::string lines;
  size_t num_words = 0;
  size_t num_unknown = 0;
  std::string first_unknown;
  for (const auto& [key, words] : OpenTranscripts(text_name)) {
    const Labeler::Result result = labeler.Label(words);
    if (!result.unknown_words.empty() && num_unknown == 0) {
      first_unknown = fmt::format("{} in utterance {}", NameSome(result.unknown_words), key);
      if (!labeler.has_stand_in()) {
        throw Error("{} lacks {}, and also {} to stand in; add either to the lexicon",
                    lexicon.name(), first_unknown, Printable(oov_word));
      }
    }
    num_words += words.size();
    num_unknown += result.unknown_words.size();
    lines += key;
    for (const int32_t label : result.labels) (lines += ' ') += std::to_string(label);
    lines += '\n';
  }
  if (lines.empty()) throw Error("{}: no utterances; give 'utterance word...' lines", text_name);
  if (num_unknown > 0) {
    LogWarning("{}: {} of {} words replaced with {}, first {}", text_name, num_unknown, num_words,
               oov_word, first_unknown);
  }
  Output output("-");
  output.Write(lines);
  output.Close();
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) { return hearken::RunTool(argc, argv, hearken::Run); }
