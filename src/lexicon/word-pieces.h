#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace hearken {

// Starts a piece that starts a word.
inline constexpr std::string_view kWordStartMark = "▁";

// A SentencePiece model. Threads may share one.
class WordPieces {
 public:
  // `bytes` are those of a .model file.
  explicit WordPieces(std::string bytes);
  ~WordPieces();

  // Whether a file that starts so is a model, not text.
  static bool LooksLikeModel(std::string_view start);

  const std::string& bytes() const { return bytes_; }

  int size() const;

  // In order of id.
  std::vector<std::string> Pieces() const;

  // The word's pieces; none if the model does not know one of its characters.
  std::vector<std::string> Encode(std::string_view word) const;

 private:
  std::string bytes_;
  std::unique_ptr<sentencepiece::SentencePieceProcessor> processor_;
};

}  // namespace hearken
