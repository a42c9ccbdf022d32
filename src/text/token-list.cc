#include "text/token-list.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/limits.h"
#include "io/output.h"
#include "text/token-file.h"
#include "text/words.h"

namespace hearken {
namespace {

// In order of preference.
constexpr std::array<std::string_view, 9> kBlankNames{
    "", "<blk>", "<blank>", "<ctc_blank>", "[blank]", "<pad>", "[pad]", "<eps>", "<b>"};
constexpr std::array<std::string_view, 2> kSeparatorNames{kSpaceToken, "|"};
constexpr std::array<std::string_view, 6> kControlNames{"<s>",   "</s>",      "<pad>",
                                                        "[pad]", "<sos/eos>", "<eps>"};

// The first of `names` that the tokens hold, in either case.
std::optional<int> FindAny(const std::vector<std::string>& tokens,
                           std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(tokens, [&](const std::string& token) {
      return token.size() == name.size() && ToCase(token, LetterCase::kLower) == name;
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
    has_word_pieces_ |= name.starts_with(kWordStartMark);
    cases.Add(name);
  }
  letter_case_ = cases.result();
  if (!has_word_pieces_) separator_ = Unit(FindAny(tokens_, kSeparatorNames).value_or(blank_));
}

TokenList TokenList::Read(const std::string& path, std::string_view blank) {
  std::shared_ptr<const WordPieces> model;
  std::vector<std::string> tokens;
  Input input = Input::FromPath(path);
  if (WordPieces::LooksLikeModel(input.PeekBytes(4))) {
    model = ReadModel(path);
    tokens = model->Pieces();
  } else if (path.ends_with(".json") || path.ends_with(".JSON")) {
    tokens = ReadJsonTokens(path);
  } else {
    LineReader reader(std::move(input));
    tokens = ReadTokenLines(reader);
  }
  return WithContext(path, [&] {
    const int column = PlaceBlank(tokens, blank);
    return TokenList(std::move(tokens), column, std::move(model));
  });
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

std::vector<TokenList::Word> TokenList::JoinIntoWords(std::span<const int32_t> units) const {
  std::vector<Word> words;
  bool in_word = false;
  for (size_t i = 0; i < units.size(); ++i) {
    std::string_view text = UnitName(units[i]);
    if (units[i] == separator_) {
      in_word = false;
      continue;
    }
    if (text.size() > 2 &&
        std::ranges::count(kControlNames, ToCase(text, LetterCase::kLower)) > 0) {
      continue;
    }
    if (text.starts_with(kWordStartMark)) {
      text.remove_prefix(kWordStartMark.size());
      in_word = false;
    }
    if (text.empty()) continue;
    if (!in_word) words.push_back({"", i, i});
    // A model with byte fallback spells a rare character as <0xE2><0x82><0xAC>.
    const bool is_byte = text.size() == 6 && text.starts_with("<0x") && std::isxdigit(text[3]) != 0;
    words.back().text +=
        is_byte ? std::string(1, static_cast<char>(std::strtol(&text[3], nullptr, 16))) : text;
    words.back().last = i;
    in_word = separator_ != 0 || has_word_pieces_;
  }
  return words;
}

}  // namespace hearken
