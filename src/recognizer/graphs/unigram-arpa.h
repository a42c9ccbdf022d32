#pragma once
#include <fmt/format.h>

#include <span>
#include <string>

namespace hearken {

// The text of an ARPA file that gives each word this base-10 log-probability. Ending costs nothing.
inline std::string MakeUnigramArpa(std::span<const std::string> words, double log_probability) {
  std::string text =
      fmt::format("\\data\\\nngram 1={}\n\\1-grams:\n-99 <s>\n0 </s>\n", words.size() + 2);
  for (const std::string& word : words) text += fmt::format("{} {}\n", log_probability, word);
  return text + "\\end\\\n";
}

}  // namespace hearken
