#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/strings.h"
#include "corpus/timed-text.h"

namespace hearken {
namespace {

// Praat reads only the free-standing numbers and the quoted texts. All else, such as "xmin =" or
// "item [1]:", is comment, and so is the rest of a line after "!".
class Values {
 public:
  Values(const std::string& path, std::string_view text) : path_(path), rest_(text) {}

  int64_t line() const { return line_; }

  double Number() {
    const std::optional<double> number =
        SkipComments() ? ParseNumber<double>(Word()) : std::nullopt;
    if (!number || !std::isfinite(*number)) throw Unexpected("a number");
    Take(Word().size());
    return *number;
  }

  std::string Text() {
    if (!SkipComments() || rest_[0] != '"') throw Unexpected("a text in double quotes");
    std::string text;
    while (true) {
      const size_t quote = rest_.find('"', 1);
      if (quote == std::string_view::npos) throw Unexpected("a closing double quote");
      text += Take(quote + 1).substr(1, quote - 1);
      if (!rest_.starts_with('"')) return text;
      text += '"';
    }
  }

  // False at the end.
  bool SkipComments() {
    while (!rest_.empty() && rest_[0] != '"' && !ParseNumber<double>(Word())) {
      Take(rest_[0] == '!' ? rest_.find('\n') : std::max<size_t>(1, Word().size()));
    }
    return !rest_.empty();
  }

  Error Unexpected(std::string_view expected) const {
    return Error(
        "{}:{}: expected {} but found {}; open the TextGrid in Praat and save it as a text file",
        path_, line_, expected,
        rest_.empty() ? "the end" : Printable(rest_.substr(0, rest_.find('\n'))));
  }

 private:
  std::string_view Word() const { return rest_.substr(0, rest_.find_first_of(" \t\n=\"")); }

  std::string_view Take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  const std::string& path_;
  std::string_view rest_;
  int64_t line_ = 1;
};

enum class TierKind { kUtterances, kWords, kOther };

// An aligner's tiers are named "words" or "speaker - words", or as WebMAUS names them. Leaves the
// speaker in `name`.
TierKind Classify(std::string& name) {
  const size_t dash = name.rfind(" - ");
  const std::string kind =
      AsciiLower(Trim(dash == std::string::npos ? name : name.substr(dash + 3)));
  for (const std::string_view other :
       {"phone", "phoneme", "unit", "syllable", "note", "comment", "translation", "gloss",
        "silence", "mau", "mas", "kan", "kan-mau", "kas-mau"}) {
    if (kind == other || kind == std::string(other) + 's') return TierKind::kOther;
  }
  if (kind != "word" && kind != "words" && kind != "ort" && kind != "ort-mau")
    return TierKind::kUtterances;
  name.resize(dash == std::string::npos ? 0 : dash);
  return TierKind::kWords;
}

// Words are joined into utterances, up to a pause.
void AddWord(TimedText::Part word, std::vector<TimedText::Part>& parts) {
  constexpr double kPause = 0.5;
  constexpr double kLongest = 30;
  constexpr double kMargin = 0.1;  // Seconds, since a word's edges are tight.
  if (word.text == "sil" || word.text == "sp" || word.text == "<eps>") return;
  TimedText::Part* last =
      parts.empty() || parts.back().speaker != word.speaker ? nullptr : &parts.back();
  if (last != nullptr && word.start - last->end < kPause && word.end - last->start < kLongest) {
    last->text += ' ' + word.text;
    last->end = word.end + kMargin;
  } else {
    word.start = std::max(0.0, word.start - kMargin);
    word.end += kMargin;
    parts.push_back(std::move(word));
  }
}

}  // namespace

TimedText ParseTextGrid(const std::string& path, std::string_view text) {
  Values values(path, text);
  if (!values.Text().starts_with("ooTextFile") || values.Text() != "TextGrid")
    throw values.Unexpected("a TextGrid's header");
  TimedText result;
  values.Number();
  result.duration = values.Number();
  std::vector<TimedText::Part> words;
  const auto count = [&] { return static_cast<int64_t>(std::clamp(values.Number(), 0.0, 1e9)); };
  for (int64_t tiers = values.SkipComments() ? count() : 0; tiers > 0; --tiers) {
    const bool has_intervals = values.Text() == "IntervalTier";
    std::string name = values.Text();
    const TierKind kind = has_intervals ? Classify(name) : TierKind::kOther;
    values.Number();
    values.Number();
    for (int64_t size = count(); size > 0; --size) {
      const double start = values.Number();
      const double end = has_intervals ? values.Number() : start;
      TimedText::Part part{start, end, std::string(Trim(values.Text())), name, values.line()};
      if (part.text.empty() || kind == TierKind::kOther) continue;
      kind == TierKind::kWords ? AddWord(std::move(part), words)
                               : result.parts.push_back(std::move(part));
    }
  }
  if (values.SkipComments()) throw values.Unexpected("the end, going by its sizes,");
  if (result.parts.empty()) result.parts = std::move(words);
  std::ranges::stable_sort(result.parts, {}, &TimedText::Part::start);
  return result;
}

}  // namespace hearken
