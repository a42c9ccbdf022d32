#include "lexicon/piece-dictionary.h"

#include <sentencepiece_trainer.h>

#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/output.h"
#include "lexicon/token-lexicon.h"

namespace hearken {
namespace {

class Sentences : public sentencepiece::SentenceIterator {
 public:
  explicit Sentences(const std::vector<std::string>& sentences) : sentences_(sentences) {}

  bool done() const override { return next_ == sentences_.size(); }
  void Next() override { ++next_; }
  const std::string& value() const override { return sentences_[next_]; }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  const std::vector<std::string>& sentences_;
  size_t next_ = 0;
};

std::string TrainWordPieces(const std::vector<std::string>& sentences, int size) {
  // The text stays as it is, and every character gets a piece, so every word can be spelled.
  const std::unordered_map<std::string, std::string> settings{
      {"vocab_size", std::to_string(size)},
      {"hard_vocab_limit", "false"},
      {"character_coverage", "1"},
      {"normalization_rule_name", "identity"},
      {"max_sentence_length", "1000000"},
      {"bos_id", "-1"},
      {"eos_id", "-1"},
      {"num_threads", "1"},
      {"minloglevel", "2"}};
  Sentences iterator(sentences);
  std::string model;
  const auto status = sentencepiece::SentencePieceTrainer::Train(settings, &iterator, &model);
  if (!status.ok()) {
    const std::string_view cause = status.error_message();
    throw Error(
        "SentencePiece cannot make {} pieces of this text; there must be more pieces than "
        "distinct characters (it says: {})",
        size, cause.substr(cause.rfind("] ") + 2));
  }
  return model;
}

}  // namespace

void WritePieceDictionary(LineReader& text, int size, const std::string& directory) {
  std::vector<std::string> sentences;
  std::set<std::string> words;
  while (text.Next()) {
    std::string& sentence = sentences.emplace_back();
    for (const std::string_view word : SplitText(text.line())) {
      sentence.append(sentence.empty() ? "" : " ").append(word);
      words.emplace(word);
    }
  }
  if (words.empty()) throw Error("{}: no words; give a sentence on each line", text.name());
  const TokenList tokens = TokenList::AfterBlank(std::make_shared<WordPieces>(
      WithContext(text.name(), [&] { return TrainWordPieces(sentences, size); })));
  const Lexicon lexicon = SpellLexicon(tokens, {words.begin(), words.end()});
  FileGroup group;
  WriteDictionaryDirectory(lexicon, directory);
  WriteFile(directory + "/lexicon_numbers.txt", FormatLexicon(lexicon, UnitStyle::kNumbers));
  WriteFile(directory + "/tokens.model", tokens.model()->bytes());
  group.Commit(directory + "/tokens.model");
  LogInfo("spelled {} of {} words with {} pieces", lexicon.words.size() - 1, words.size(),
          lexicon.units.size());
}

}  // namespace hearken
