#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "align/anchors.h"
#include "io/scratch.h"

namespace hearken {

// How one word of a long text fits. The costs are those of FrameCosts.
struct WordFit {
  int32_t begin;  // Frames. They are equal for a word that was not said.
  int32_t end;
  int32_t units;
  float cost;
  float pause_cost;     // Of the frames since the word before. It is high for speech that the text
                        // lacks.
  int32_t pause_begin;  // The first frame of the quiet before it,
  int32_t pause_end;    // and the end of the quiet after it.
  bool is_wildcard;
};

struct LongAlignment {
  std::deque<WordFit> words;  // None if the text fits hardly better than by chance.
  float last_pause_cost = 0;
  // For each unit: what the text usually costs, and what it would if it had nothing to do with the
  // speech. The better the model, the further apart they are.
  double usual_cost = 0;
  double chance_cost = 0;
};

// Aligns a recording of any length. Its scores wait on disk, and are aligned a few minutes at a
// time, from anchor to anchor. Memory grows only as the text does.
class LongAligner {
 public:
  // `units` includes the blank; `separator` is as for AlignWords.
  LongAligner(int units, int32_t separator, double frame_shift)
      : units_(units), separator_(separator), frame_shift_(frame_shift) {}

  // Takes log-probabilities in order of time. The frames that are passed over are blank.
  void Add(int32_t first_frame, ConstMatrixView scores);

  // For a recording of so many frames, and a text of so many words.
  using Text = std::function<TextWord(int32_t number)>;
  LongAlignment Align(int32_t frames, int32_t words, const Text& text);

 private:
  struct Window {
    FrameCosts costs;
    std::vector<TextWord> words;
  };

  void FillTo(int32_t frames);
  std::vector<Anchor> ChooseBorders(int32_t words, const Text& text);
  Window Read(const Anchor& from, const Anchor& to, const Text& text) const;
  Alignment AlignWindow(const Window& window, float strictness) const;
  double MedianCost(const Window& window) const;

  int units_;
  int32_t separator_;
  double frame_shift_;
  int32_t frames_ = 0;
  ScratchFile spool_;
  PlacedUnits heard_;
};

}  // namespace hearken
