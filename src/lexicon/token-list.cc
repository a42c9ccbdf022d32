#include "lexicon/token-list.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <unordered_set>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/limits.h"
#include "io/output.h"
#include "lexicon/token-file.h"
#include "text/words.h"

namespace hearken {
namespace {

// In order of preference.
constexpr std::array<std::string_view, 9> kBlankNames{
    "", "<blk>", "<blank>", "<ctc_blank>", "[blank]", "<pad>", "[pad]", "<eps>", "<b>"};
constexpr std::array<std::string_view, 2> kSeparatorNames{kSpaceToken, "|"};
constexpr std::array<std::string_view, 8> kControlNames{"<s>",       "</s>",  "<pad>", "[pad]",
                                                        "<sos/eos>", "<eps>", "[cls]", "[sep]"};
constexpr std::string_view kContinuationMark = "##";
constexpr std::string_view kUnfinishedMark = "@@";

// The first of `names` that the tokens hold, in either case.
std::optional<int> FindAny(const std::vector<std::string>& tokens,
                           std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(tokens, [&](const std::string& token) {
      return token.size() == name.size() && AsciiLower(token) == name;
    });
    if (found != tokens.end()) return static_cast<int>(found - tokens.begin());
  }
  return std::nullopt;
}

// Returns the blank's column, which it adds to the tokens if they lack it.
int PlaceBlank(std::vector<std::string>& tokens, std::string_view choice) {
  const int size = static_cast<int>(tokens.size());
  std::optional<int> column =
      choice.empty() ? FindAny(tokens, kBlankNames) : ParseNumber<int>(choice);
  if (choice == "first" || choice == "last" || column == size) {
    if (const std::optional<int> gap = FindAny(tokens, std::array{std::string_view()})) {
      throw Error("no token has the id {}; list one, or drop --blank={} if that id is the blank's",
                  *gap, choice);
    }
    column = choice == "first" ? 0 : size;
    tokens.emplace(tokens.begin() + *column);
  } else if (!column && !choice.empty()) {
    column = static_cast<int>(std::ranges::find(tokens, choice) - tokens.begin());
  }
  if (!column) {
    throw Error(
        "none of its {} tokens is named as a blank is, such as <blk> or <pad>; give "
        "--blank=last or --blank=first if the model adds a column for it (NeMo's is the "
        "last), or else --blank=COLUMN",
        size);
  }
  if (*column < 0 || *column >= std::ssize(tokens)) {
    throw UsageError("--blank={} is neither one of its tokens nor a column from 0 to {}",
                     Printable(choice), size);
  }
  if (tokens[*column].empty()) tokens[*column] = kBlankSymbol;
  return *column;
}

std::shared_ptr<const WordPieces> ReadModel(const std::string& path) {
  Input input = Input::FromPath(path);
  constexpr int64_t kLargestModel = 64 << 20;
  return WithContext(
      path, [&] { return std::make_shared<WordPieces>(ReadAllWithin(input, kLargestModel)); });
}

// Lists add a blank and other tokens to a model's, and may leave out its control tokens.
bool ListsPiecesOf(const std::vector<std::string>& tokens, const WordPieces& model) {
  const std::unordered_set<std::string_view> listed(tokens.begin(), tokens.end());
  int64_t found = 0;
  for (const std::string& piece : model.Pieces()) {
    if (!listed.contains(piece) && !IsMarker(piece)) return false;
    found += IsMarker(piece) ? 0 : 1;
  }
  return 10 * found >= 9 * std::ranges::count_if(tokens, std::not_fn(IsMarker)) - 10;
}

std::shared_ptr<const WordPieces> FindModel(const std::vector<std::string>& tokens,
                                            const TokenSource& source) {
  if (!source.sentencepiece.empty()) {
    auto model = ReadModel(source.sentencepiece);
    if (ListsPiecesOf(tokens, *model)) return model;
    throw Error("{} has other pieces than {}; give the model that the list was made from",
                source.sentencepiece, source.path);
  }
  const auto is_piece = [](const std::string& token) { return token.starts_with(kWordStartMark); };
  if (std::ranges::none_of(tokens, is_piece) || !IsRegularFile(source.path)) return nullptr;
  const std::filesystem::path folder = std::filesystem::path(source.path).parent_path();
  for (const std::string& name : ListDirectory(folder / ".")) {
    const std::string path = folder / name;
    if (!name.ends_with(".model") || !IsRegularFile(path)) continue;
    try {
      if (!WordPieces::LooksLikeModel(Input::FromPath(path).PeekBytes(4))) continue;
      auto model = ReadModel(path);
      if (!ListsPiecesOf(tokens, *model)) continue;
      LogInfo("spelling words with {}, which has the pieces of {}", path, source.path);
      return model;
    } catch (const Error& error) {
      LogWarning("not using {}", error.what());
    }
  }
  return nullptr;
}

PieceMarks FindMarks(const std::vector<std::string>& tokens) {
  PieceMarks marks = PieceMarks::kNone;
  for (const std::string& token : tokens) {
    if (token.starts_with(kWordStartMark)) return PieceMarks::kWordStart;
    if (token.find_first_not_of("#@") == std::string::npos) continue;
    if (token.starts_with(kContinuationMark)) marks = PieceMarks::kContinuation;
    if (token.ends_with(kUnfinishedMark)) marks = PieceMarks::kUnfinished;
  }
  return marks;
}

}  // namespace

TokenList::TokenList(std::vector<std::string> tokens, int blank,
                     std::shared_ptr<const WordPieces> model)
    : tokens_(std::move(tokens)), blank_(blank), model_(std::move(model)) {
  if (size() < 2) throw Error("it lists no token but the blank; name the model's vocabulary file");
  CaseSurvey cases;
  for (int32_t unit = 1; unit < size(); ++unit) {
    const std::string& name = UnitName(unit);
    if (name.empty()) throw Error("no token has the id {}; list one", Column(unit));
    if (units_.Find(name))
      throw Error("the token '{}' is listed twice; rename one", Printable(name));
    if (name == kBlankSymbol) throw Error("its token {} is not the blank; check --blank", name);
    units_.Add(name, unit);
    cases.Add(name);
  }
  letter_case_ = cases.result();
  marks_ = FindMarks(tokens_);
  if (!has_word_pieces()) separator_ = Unit(FindAny(tokens_, kSeparatorNames).value_or(blank_));
}

TokenList TokenList::Read(const TokenSource& source) {
  const std::string& path = source.path;
  std::shared_ptr<const WordPieces> model;
  std::vector<std::string> tokens;
  Input input = Input::FromPath(path);
  if (WordPieces::LooksLikeModel(input.PeekBytes(4))) {
    if (!source.sentencepiece.empty())
      throw UsageError("{} is a SentencePiece model itself; leave out --sentencepiece", path);
    model = ReadModel(path);
    tokens = model->Pieces();
  } else if (path.ends_with(".json") || path.ends_with(".JSON")) {
    tokens = ReadJsonTokens(path, source.language);
  } else {
    LineReader reader(std::move(input));
    tokens = ReadTokenLines(reader);
  }
  if (!model) model = FindModel(tokens, source);
  return WithContext(path, [&] {
    const int column = PlaceBlank(tokens, source.blank);
    return TokenList(std::move(tokens), column, std::move(model));
  });
}

TokenList TokenList::FromNames(std::vector<std::string> names, std::string_view blank) {
  const int column = PlaceBlank(names, blank);
  return {std::move(names), column, nullptr};
}

TokenList TokenList::AfterBlank(std::shared_ptr<const WordPieces> model) {
  std::vector<std::string> tokens = model->Pieces();
  const int column = PlaceBlank(tokens, "first");
  return {std::move(tokens), column, std::move(model)};
}

TokenList TokenList::ReadFromDirectory(const std::string& directory) {
  const std::string path = directory + "/tokens.txt";
  const SymbolTable table = SymbolTable::Read(AsFileName(path));
  std::vector<std::string> tokens;
  tokens.reserve(table.size());
  for (int32_t id = 0; id < table.size(); ++id) tokens.push_back(table.Symbol(id));
  const std::string model_path = directory + "/tokens.model";
  auto model = FileExists(model_path) ? ReadModel(model_path) : nullptr;
  return WithContext(path, [&] {
    const int column = PlaceBlank(tokens, kBlankSymbol);
    return TokenList(std::move(tokens), column, std::move(model));
  });
}

void TokenList::WriteToDirectory(const std::string& directory) const {
  std::string text;
  for (int column = 0; column < size(); ++column) {
    text += fmt::format("{} {}\n", column == blank_ ? kBlankSymbol : tokens_[column], column);
  }
  WriteFile(directory + "/tokens.txt", text);
  if (model_) return WriteFile(directory + "/tokens.model", model_->bytes());
  RemoveFile(directory + "/tokens.model");
}

bool TokenList::HasSameTokens(const TokenList& other) const {
  bool agree = size() == other.size() && blank_ == other.blank_;
  for (int32_t unit = 1; agree && unit < size(); ++unit)
    agree = UnitName(unit) == other.UnitName(unit);
  return agree;
}

TokenList::Piece TokenList::PieceOf(int32_t unit) const {
  std::string_view text = UnitName(unit);
  if (unit == separator_) return {"", true, true};
  if (text.size() > 2 && std::ranges::count(kControlNames, AsciiLower(text)) > 0) return {};
  if (text.starts_with(kUnusedPrefix)) return {};
  Piece piece{"", false, marks_ == PieceMarks::kNone && separator_ == 0};
  if (marks_ == PieceMarks::kWordStart) {
    piece.starts_word = text.starts_with(kWordStartMark);
    if (piece.starts_word) text.remove_prefix(kWordStartMark.size());
  } else if (marks_ == PieceMarks::kContinuation) {
    piece.starts_word = !text.starts_with(kContinuationMark) || text == kContinuationMark;
    if (!piece.starts_word) text.remove_prefix(kContinuationMark.size());
  } else if (marks_ == PieceMarks::kUnfinished) {
    piece.ends_word = !text.ends_with(kUnfinishedMark) || text == kUnfinishedMark;
    if (!piece.ends_word) text.remove_suffix(kUnfinishedMark.size());
  }
  // A model with byte fallback spells a rare character as <0xE2><0x82><0xAC>.
  const bool is_byte = text.size() == 6 && text.starts_with("<0x") &&
                       std::isxdigit(static_cast<unsigned char>(text[3])) != 0;
  piece.text =
      is_byte ? std::string(1, static_cast<char>(std::strtol(&text[3], nullptr, 16))) : text;
  return piece;
}

std::optional<int32_t> TokenList::FindPiece(std::string_view text, bool is_first,
                                            bool is_last) const {
  if (marks_ == PieceMarks::kContinuation && !is_first)
    return units_.Find(std::string(kContinuationMark).append(text));
  if (marks_ == PieceMarks::kUnfinished && !is_last)
    return units_.Find(std::string(text).append(kUnfinishedMark));
  return units_.Find(text);
}

std::optional<int32_t> TokenList::FindByte(char byte) const {
  return units_.Find(fmt::format("<0x{:02X}>", static_cast<unsigned char>(byte)));
}

std::vector<TokenList::Word> TokenList::JoinIntoWords(std::span<const int32_t> units) const {
  std::vector<Word> words;
  bool in_word = false;
  for (size_t i = 0; i < units.size(); ++i) {
    Piece piece = PieceOf(units[i]);
    if (piece.text.size() == 1 && static_cast<unsigned char>(piece.text[0]) <= ' ')
      piece = {"", true, true};
    in_word &= !piece.starts_word;
    if (piece.text.empty()) continue;
    // The bytes of one character stay together, though each token be a word.
    const bool ends_character = !words.empty() && (piece.text[0] & 0xC0) == 0x80;
    if (!in_word && !ends_character) words.push_back({"", i, i});
    words.back().text += piece.text;
    words.back().last = i;
    in_word = !piece.ends_word;
  }
  for (Word& word : words) word.text = AsValidUtf8(word.text);
  return words;
}

}  // namespace hearken
