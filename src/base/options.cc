#include "base/options.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <numeric>
#include <type_traits>

#include "base/input-record.h"
#include "base/strings.h"
#include "base/text-decoder.h"

namespace hearken {
namespace {

std::string NormalName(std::string_view name) {
  std::string normal(name);
  std::replace(normal.begin(), normal.end(), '_', '-');
  return normal;
}

std::string TextOf(const Options::Choice& choice) {
  return std::string(NameAt(choice.names, choice.get()));
}

template <typename T>
std::string TextOf(const T* value) {
  return fmt::format("{}", *value);
}

std::string ValueText(const Options::Variable& variable) {
  return std::visit([](const auto& value) { return TextOf(value); }, variable);
}

void Assign(const std::string& name, std::string_view text, const Options::Choice& choice) {
  choice.set(FindName(choice.names, text, "--" + name));
}

void Assign(const std::string& name, std::string_view text, bool* value) {
  const std::string word = AsciiLower(text);
  if (word == "true" || word == "t" || word == "1") {
    *value = true;
  } else if (word == "false" || word == "f" || word == "0") {
    *value = false;
  } else {
    throw UsageError("--{} must be true or false, not '{}'", name, Printable(text));
  }
}

void Assign(const std::string&, std::string_view text, std::string* value) { *value = text; }

template <typename Number>
void Assign(const std::string& name, std::string_view text, Number* value) {
  const std::optional<Number> number = ParseNumber<Number>(text);
  if (!number || std::isnan(*number)) {
    throw UsageError("--{} must be a {}, not '{}'", name,
                     std::is_integral_v<Number> ? "whole number" : "number", Printable(text));
  }
  *value = *number;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

// A comment starts at any `#` but one straight after `=`, so that a value such as #0 survives.
std::string_view WithoutComment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || line[i - 1] != '=')) return line.substr(0, i);
  }
  return line;
}

// As UTF-8, with '\n' alone at the end of each line.
std::string ReadOptionFile(const std::string& path) {
  constexpr size_t kLargest = 1 << 20;
  RecordInput(path);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char byte = 0; text.size() <= kLargest && file.get(byte);) text += byte;
  if (text.size() > kLargest) throw Error("{} is too large to be an option file", path);
  if (!file.eof()) throw Error("cannot read the option file {}: {}", path, SystemMessage(errno));
  if (const std::optional<TextDecoder> decoder = TextDecoder::ForMark(text)) {
    std::string utf8;
    if (decoder->Convert(text, utf8) < text.size()) {
      throw Error("the UTF-16 text of {} is damaged or cut short; save it again as UTF-8", path);
    }
    text = std::move(utf8);
  }
  for (size_t i = 0; (i = text.find('\r', i)) != std::string::npos;) {
    text.replace(i, text[i + 1] == '\n' ? 2 : 1, "\n");
  }
  return text;
}

std::string Wrap(std::string_view text, size_t indent, size_t width) {
  std::string wrapped;
  size_t column = width;
  for (const std::string_view word : SplitWords(text)) {
    if (column + 1 + word.size() > width) {
      wrapped += '\n' + std::string(indent - 1, ' ');
      column = indent - 1;
    }
    wrapped.append(" ").append(word);
    column += 1 + word.size();
  }
  return wrapped;
}

}  // namespace

void Options::Add(std::string_view name, Variable variable, std::string_view help) {
  std::string default_value = ValueText(variable);
  Entry entry{NormalName(name), std::move(variable), std::string(help), std::move(default_value)};
  for (const Entry& other : entries_) HEARKEN_CHECK(other.name != entry.name);
  entries_.push_back(std::move(entry));
}

void Options::Set(std::string_view setting) {
  if (!setting.starts_with("--")) {
    throw UsageError("'{}' is not of the form --name=value", Printable(setting));
  }
  setting.remove_prefix(2);
  const size_t equals = setting.find('=');
  const std::string name = NormalName(setting.substr(0, equals));
  const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& other) { return other.name == name; });
  if (entry == entries_.end()) throw UnknownOption(name);
  const bool has_value = equals != std::string_view::npos;
  if (!has_value && !std::holds_alternative<bool*>(entry->variable)) {
    throw UsageError("--{0} needs a value; write --{0}=VALUE, with no space", name);
  }
  const std::string_view text = has_value ? setting.substr(equals + 1) : "true";
  std::visit([&](const auto& value) { Assign(name, text, value); }, entry->variable);
  entry->was_set = true;
}

bool Options::NeedsValue(std::string_view name) const {
  const std::string normal = NormalName(name);
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.name == normal && !std::holds_alternative<bool*>(entry.variable);
  });
}

UsageError Options::UnknownOption(const std::string& name) const {
  const Entry* nearest = nullptr;
  size_t least = 3;
  for (const Entry& entry : entries_) {
    const size_t distance = EditDistance(name, entry.name);
    if (distance < least) {
      least = distance;
      nearest = &entry;
    }
  }
  if (nearest == nullptr) return UsageError("unknown option --{}; see --help", Printable(name));
  return UsageError("unknown option --{}; did you mean --{}?", Printable(name), nearest->name);
}

void Options::ReadConfig(const std::string& path) {
  const std::string text = ReadOptionFile(path);
  int number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    if (line.find('\0') != std::string::npos) {
      throw Error("{}:{}: this is not plain text; save the file as UTF-8", path, number);
    }
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    const std::string_view setting = Trim(WithoutComment(line));
    if (!setting.empty()) WithContext(fmt::format("{}:{}", path, number), [&] { Set(setting); });
  }
}

bool Options::WasSet(std::string_view name) const {
  const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& other) { return other.name == name; });
  HEARKEN_CHECK(entry != entries_.end());
  return entry->was_set;
}

std::string Options::ToConfig() const {
  std::string config;
  for (const Entry& entry : entries_) {
    config += fmt::format("--{}={}\n", entry.name, ValueText(entry.variable));
  }
  return config;
}

std::string Options::Help() const {
  std::string help;
  for (const Entry& entry : entries_) {
    help += fmt::format("  --{}={}{}\n", entry.name,
                        entry.default_value.empty() ? "''" : entry.default_value,
                        Wrap(entry.help, 6, 100));
  }
  return help;
}

}  // namespace hearken
