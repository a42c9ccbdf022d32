#pragma once
#include <optional>
#include <span>
#include <string>

#include "commands/train/dictionary.h"
#include "corpus/speech-corpus.h"
#include "lm/ngram-model.h"

namespace hearken {

// Makes the language models and graphs of a training run, with their sources under `work`.
class LmGraphBuilder {
 public:
  // `work`/dict must be written before Build. `extra_text` is a path, which is read here, or empty
  // for none. Without one, the text of the last run is kept. `base` is null, or the graph of the
  // model that is fine-tuned, whose language model is mixed in.
  LmGraphBuilder(Dictionary& dictionary, const std::optional<std::string>& extra_text,
                 const TextRules& rules, const GraphDirectory* base, std::string work);

  // Writes `work`/lm/`name`.txt and `name`.arpa, and the graph. The first call settles the other
  // models' weights, as those which suit `valid` best.
  void Build(const std::string& name, std::span<const CorpusUtterance> utterances,
             std::span<const CorpusUtterance> valid, const std::string& graph_directory);

  // Leaves the extra text in `work`/lm for the next run.
  void KeepExtraText() const;

 private:
  // A model that is mixed into that of the transcripts.
  struct Addition {
    std::string name;
    NgramModel model;
    double prior_words;  // In words of validation text that favour an even mixture.
    std::optional<double> own_weight = {};
  };

  NgramModel Estimate(const std::string& sentences, const std::string& name) const;

  const Dictionary& dictionary_;
  std::string language_;
  std::string work_;
  std::string extra_text_;
  std::vector<Addition> additions_;
};

}  // namespace hearken
