#pragma once
#include <optional>
#include <span>
#include <string>

#include "corpus/speech-corpus.h"
#include "text/ngram-model.h"
#include "workflow/dictionary.h"

namespace hearken {

// Makes the language models and graphs of a training run, with their sources under `work`.
class WordGraphMaker {
 public:
  // `work`/dict must be written before Build. `extra_text` is a path, or empty; it is read here.
  WordGraphMaker(const Dictionary& dictionary, const std::string& extra_text,
                 const TextRules& rules, std::string work);

  // Writes `work`/lm/`name`.txt and `name`.arpa, and the graph. The first call settles the extra
  // text's weight, as that which suits `valid` best.
  void Build(const std::string& name, std::span<const CorpusUtterance> utterances,
             std::span<const CorpusUtterance> valid, const std::string& graph_directory);

 private:
  NgramModel Estimate(const std::string& path) const;

  const Dictionary& dictionary_;
  std::string work_;
  std::optional<NgramModel> extra_;
  std::optional<double> own_weight_;
};

}  // namespace hearken
