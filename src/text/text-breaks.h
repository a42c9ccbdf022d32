#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Where words and sentences end, by ICU. Chinese, Japanese, Thai, Lao, Khmer and Burmese are called
// unspaced, since they are written without spaces between words.
namespace hearken {

bool IsUnspaced(char32_t character);
bool HasUnspacedScript(std::string_view text);

// Whether one word follows another without a space.
bool IsWrittenJoined(std::string_view word, std::string_view next);

// The ends of the words of text that has no spaces; the last is the text's. Other scripts among
// them are not cut.
std::vector<size_t> FindWordEnds(std::u32string_view text);

// The byte after each sentence and the space that follows it.
std::vector<size_t> FindSentenceEnds(std::string_view text, const std::string& language);

// The width on a screen: two for a Chinese character, and none for a combining mark.
int64_t CountColumns(std::string_view text);

// What an error rate counts: each character of an unspaced script, and any other word whole.
std::vector<std::string> SplitForScoring(std::span<const std::string> words);

}  // namespace hearken
