#pragma once
#include <optional>
#include <string>
#include <vector>

namespace hearken {

// What a word's confidence is made of. Costs are negated natural logarithms.
struct WordEvidence {
  float posterior = 1;  // Among the lattice's paths.
  float peak_cost = 0;  // Of its mean unit, at that unit's likeliest frame.
  float misfit = 0;     // Against the likeliest units, whatever they spell.
  float greedy_cost =
      0;  // The cost of those likeliest units for a second around it, for each unit.
};

// What was recognised in one utterance or recording.
struct Transcript {
  struct Word {
    std::string text;
    double start = 0;  // Seconds.
    double end = 0;
    double confidence = 1;
    bool follows_space = true;
    std::string speaker = {};  // Only where a recording has several.
    WordEvidence evidence = {};
  };

  // A sentence that may have been said. The costs are negated natural logarithms, unweighted.
  struct Alternative {
    std::string text;
    double acoustic_cost = 0;
    double graph_cost = 0;
    double cost = 0;  // Of the two as the search weighs them.
    std::vector<Word> words = {};
  };

  std::vector<Word> words;
  std::vector<Word> subtitle_words = {};  // If subtitles differ, as by numbers in digits.
  std::vector<Word> units;  // The phones or letters of the words, if they were aligned.
  double duration = 0;      // Of the audio, in seconds, if it is known.
  std::vector<Alternative> alternatives;  // Best first, if they were asked for.
  int most_alternatives = 0;              // How many were asked for.
  bool partial = false;                   // The frames ended where no sentence of the graph does.
  bool rejected = false;  // Some speech was dropped, as no sentence of a closed grammar fits it.
  std::string language = {};  // If it is known.

  std::string Text() const;

  // Appends the words of a later part of the same recording, spaced as their script has it. The
  // alternatives become the best of the two parts' combinations.
  void Extend(Transcript later);

  // Takes the spaces from between words of Chinese, Japanese, Thai and the like.
  void JoinUnspacedWords();
};

// "key word..."; with alternatives, a line for each, whose keys end in -1, -2 and so on.
std::string FormatTextLines(const std::string& key, const Transcript& transcript);

// NIST's "key 1 start duration word confidence" lines.
std::string FormatCtm(const std::string& key, const Transcript& transcript);

// One line of JSON.
std::string FormatJsonLine(const std::string& key, const Transcript& transcript);
// The same for a live result, which has no key.
std::string FormatLiveJsonLine(const Transcript& transcript, bool is_final, bool is_endpoint);

}  // namespace hearken
