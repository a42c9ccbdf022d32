#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lexicon/token-list.h"
#include "table/key-checker.h"
#include "table/table.h"

namespace hearken {

// One utterance's output of an acoustic model.
struct Posteriors {
  std::string key;
  std::string where;  // For messages.
  std::string path;   // Of a .npy file that is still to be read; otherwise empty.
  Matrix scores;
  std::string failure = {};

  // Reads the file, if there is one. Errors name it.
  void Load();
};

// Streams .npy files, folders of them, archives and table specifiers. Files get the keys of
// KeysOfFiles.
class PosteriorReader {
 public:
  // Every name is checked here, before anything is read.
  explicit PosteriorReader(const std::vector<std::string>& names);

  // Nothing at the end. A key that is repeated within or among tables is an Error.
  std::optional<Posteriors> Next();

 private:
  struct Source {
    std::string name;
    bool is_table;
    std::string key = {};
    std::string failure = {};
  };

  std::optional<Posteriors> NextUnchecked();

  std::vector<Source> sources_;
  size_t next_source_ = 0;
  std::optional<TableReader<Matrix>> table_;
  KeyChecker keys_;
};

// Turns logits, log-probabilities or probabilities into log-probabilities of units, the blank
// first. Returns why they cannot be decoded, or nothing. Rows that pad a batch give no words, and
// markers at the end of the tokens need no columns.
std::string NormalizePosteriors(const TokenList& tokens, Matrix& scores);

// The unit that is plainly the blank of normalised scores, if that is not unit 0.
std::optional<int32_t> FindLikelierBlank(const TokenList& tokens, const Matrix& scores);

}  // namespace hearken
