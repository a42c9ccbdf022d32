#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lexicon/word-pieces.h"
#include "text/symbol-table.h"
#include "text/unicode.h"

namespace hearken {

inline constexpr std::string_view kBlankOptionHelp =
    "The blank's token or column; first or last for a column that the file does not list. By "
    "default, the token named <blk>, <blank>, <pad> or the like.";

inline constexpr std::string_view kSentencePieceOptionHelp =
    "The SentencePiece model of a token list, which gives each word its true spelling. By default, "
    "one that lies beside the list and has its pieces.";

// Where a token list comes from.
struct TokenSource {
  std::string
      path;  // A Hugging Face vocab.json or tokenizer.json, a tokens.txt or a SentencePiece model.
  // The value of --blank: a token, its column, "first" or "last" for a column that the file does
  // not list, or empty to go by the usual names.
  std::string blank = {};
  // The SentencePiece model of a list's pieces. If empty, one that lies beside the list and has its
  // pieces is taken.
  std::string sentencepiece = {};
  std::string language = {};  // For a vocabulary that is nested by language.
};

// How the pieces of a word are told from those of the next.
enum class PieceMarks {
  kNone,
  kWordStart,     // SentencePiece: "▁jump" "ed".
  kContinuation,  // WordPiece: "jump" "##ed".
  kUnfinished,    // subword-nmt: "jump@@" "ed".
};

// The outputs of anyone's CTC model. Columns are numbered as the model has them. Units are the
// same with the blank moved to the front, as graphs and decoders want it.
class TokenList {
 public:
  static TokenList Read(const TokenSource& source);

  // `blank` is as in TokenSource.
  static TokenList FromNames(std::vector<std::string> names, std::string_view blank);

  // The blank, and then the model's pieces.
  static TokenList AfterBlank(std::shared_ptr<const WordPieces> model);

  // tokens.txt, in which the blank is <blk>, and tokens.model if the list came from one.
  static TokenList ReadFromDirectory(const std::string& directory);
  void WriteToDirectory(const std::string& directory) const;

  // Whether they differ at most in the blank's name.
  bool HasSameTokens(const TokenList& other) const;

  int size() const { return static_cast<int>(tokens_.size()); }
  int blank() const { return blank_; }
  const std::string& operator[](int column) const { return tokens_[column]; }

  int32_t Unit(int column) const { return column == blank_ ? 0 : column + (column < blank_); }
  int Column(int32_t unit) const { return unit == 0 ? blank_ : unit - (unit <= blank_); }
  const std::string& UnitName(int32_t unit) const { return tokens_[Column(unit)]; }

  // All but the blank.
  const SymbolTable& units() const { return units_; }

  // The unit between words, such as "|"; 0 if there is none.
  int32_t separator() const { return separator_; }

  PieceMarks marks() const { return marks_; }
  bool has_word_pieces() const { return marks_ != PieceMarks::kNone; }

  // A token without its marks.
  struct Piece {
    std::string text;  // Empty for a control token such as <s>; one byte for <0x41> and the like.
    bool starts_word = false;
    bool ends_word = false;
  };
  Piece PieceOf(int32_t unit) const;

  // The unit of a piece at that place in a word. With kWordStart, the mark is part of `text`.
  std::optional<int32_t> FindPiece(std::string_view text, bool is_first, bool is_last) const;

  // The unit that stands for a byte, in a model with byte fallback.
  std::optional<int32_t> FindByte(char byte) const;

  const WordPieces* model() const { return model_.get(); }

  LetterCase letter_case() const { return letter_case_; }

  // A word, and its first and last places in a sequence of units.
  struct Word {
    std::string text;
    size_t first;
    size_t last;
  };
  // Joins units, with no blanks or repeats, into words. Without a separator or word pieces, each
  // is a word. Control tokens such as <s> are left out.
  std::vector<Word> JoinIntoWords(std::span<const int32_t> units) const;

 private:
  TokenList(std::vector<std::string> tokens, int blank, std::shared_ptr<const WordPieces> model);

  std::vector<std::string> tokens_;
  int blank_;
  std::shared_ptr<const WordPieces> model_;
  SymbolTable units_;
  int32_t separator_ = 0;
  PieceMarks marks_ = PieceMarks::kNone;
  LetterCase letter_case_ = LetterCase::kMixed;
};

}  // namespace hearken
