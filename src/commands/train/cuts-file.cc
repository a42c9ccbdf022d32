#include "commands/train/cuts-file.h"

#include <cmath>

#include "base/strings.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/output.h"

namespace hearken {

void WriteCuts(const std::string& path, std::span<const Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += fmt::format("{} {} {} {} {}\n", piece.start, piece.end, piece.first_word,
                        piece.end_word, static_cast<int>(piece.skip_reason));
  }
  WriteFile(path, text);
}

std::vector<Piece> ReadCuts(const std::string& path, double words) {
  std::vector<Piece> pieces;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    std::vector<double> numbers;
    for (const std::string_view field : SplitWords(lines.line()))
      numbers.push_back(ParseNumber<double>(field).value_or(NAN));
    if (numbers.size() != 5 ||
        !(0 <= numbers[0] && numbers[0] <= numbers[1] && 0 <= numbers[2] &&
          numbers[2] <= numbers[3] && numbers[3] <= words && 0 <= numbers[4] &&
          numbers[4] <= static_cast<int>(SkipReason::kFragment)))
      throw Error("{} is damaged; remove the file", lines.Where());
    pieces.push_back({numbers[0], numbers[1], static_cast<int32_t>(numbers[2]),
                      static_cast<int32_t>(numbers[3]), static_cast<SkipReason>(numbers[4])});
  }
  return pieces;
}

}  // namespace hearken
