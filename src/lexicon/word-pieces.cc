#include "lexicon/word-pieces.h"

#include <sentencepiece_processor.h>

#include <algorithm>

#include "base/error.h"

namespace hearken {

WordPieces::WordPieces(std::string bytes)
    : bytes_(std::move(bytes)),
      processor_(std::make_unique<sentencepiece::SentencePieceProcessor>()) {
  if (!processor_->LoadFromSerializedProto(bytes_).ok()) {
    throw Error("it is not a whole SentencePiece model; copy the model's file again");
  }
}

WordPieces::~WordPieces() = default;

bool WordPieces::LooksLikeModel(std::string_view start) {
  // The tag of the first piece's record and its length, then the tag of its text.
  const auto byte = [&](int index) { return static_cast<unsigned char>(start[index]); };
  return start.size() > 3 && byte(0) == '\n' && byte(2) == '\n' && byte(3) < ' ' &&
         byte(1) > byte(3);
}

int WordPieces::size() const { return processor_->GetPieceSize(); }

std::vector<std::string> WordPieces::Pieces() const {
  std::vector<std::string> pieces(size());
  for (int id = 0; id < std::ssize(pieces); ++id) pieces[id] = processor_->IdToPiece(id);
  return pieces;
}

std::vector<std::string> WordPieces::Encode(std::string_view word) const {
  std::vector<int> ids;
  const bool encoded = processor_->Encode({word.data(), word.size()}, &ids).ok();
  if (!encoded || std::ranges::count(ids, processor_->unk_id()) > 0) ids.clear();
  std::vector<std::string> pieces(ids.size());
  std::ranges::transform(ids, pieces.begin(), [&](int id) { return processor_->IdToPiece(id); });
  return pieces;
}

}  // namespace hearken
