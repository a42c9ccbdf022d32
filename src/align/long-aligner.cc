#include "align/long-aligner.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "align/search-band.h"
#include "base/log.h"
#include "text/unicode.h"

namespace hearken {
namespace {

constexpr double kWindowSeconds = 120;
// If the usual cost is this share of chance's, the text is another recording's.
constexpr double kHopelessShare = 0.85;

// A word that cannot be spelled fits any sound, but only for as long as it could take to say.
int32_t MostFrames(const TextWord& wildcard, double frame_shift) {
  return static_cast<int32_t>((0.5 + 0.4 * static_cast<double>(DecodeUtf8(wildcard.text).size())) /
                              frame_shift);
}

// Appends a fit for each word. `pause_cost` is carried from one window to the next.
void MeasureFits(std::span<const TextWord> words, const Alignment& alignment,
                 const FrameCosts& costs, int32_t separator, int32_t first_frame,
                 double frame_shift, LongAlignment& result) {
  int32_t frame = 0;
  const auto pass_to = [&](int32_t end, float& sum) {
    for (; frame < end; ++frame) sum += PauseCost(costs, separator, frame);
  };
  const auto is_quiet = [&](int32_t at) {
    return at >= 0 && at < costs.frames() && PauseCost(costs, separator, at) == 0;
  };
  for (size_t i = 0; i < words.size(); ++i) {
    const std::vector<Spike>& spikes = alignment.words[i];
    if (!spikes.empty()) pass_to(spikes.front().begin, result.last_pause_cost);
    WordFit fit{frame,
                frame,
                words[i].spellings.empty() ? 1 : static_cast<int32_t>(words[i].spellings[0].size()),
                0,
                std::exchange(result.last_pause_cost, 0),
                frame,
                frame,
                words[i].spellings.empty()};
    for (const Spike& spike : spikes) {
      for (; frame < spike.end; ++frame) {
        if (spike.unit != kWildcard) {
          fit.cost += costs.Cost(frame, frame < spike.begin ? 0 : spike.unit);
        } else if (frame - fit.begin >= MostFrames(words[i], frame_shift)) {
          fit.cost += PauseCost(costs, separator, frame);
        }
      }
    }
    fit.end = fit.pause_end = frame;
    while (!spikes.empty() && is_quiet(fit.pause_begin - 1)) --fit.pause_begin;
    while (!spikes.empty() && is_quiet(fit.pause_end)) ++fit.pause_end;
    for (int32_t* place : {&fit.begin, &fit.end, &fit.pause_begin, &fit.pause_end})
      *place += first_frame;
    result.words.push_back(fit);
  }
  pass_to(costs.frames(), result.last_pause_cost);
}

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

void LongAligner::FillTo(int32_t frames) {
  FrameCosts blank(units_);
  blank.Resize(1);
  for (; frames_ < frames; ++frames_) spool_.Append(blank.BytesOf(0));
}

void LongAligner::Add(int32_t first_frame, ConstMatrixView scores) {
  FillTo(first_frame);
  const int repeated = std::min(frames_ - first_frame, scores.rows());
  FrameCosts costs(units_);
  costs.Append(scores.Rows(repeated, scores.rows() - repeated));
  AddHeard(costs, frames_, separator_, heard_);
  for (int32_t frame = 0; frame < costs.frames(); ++frame, ++frames_)
    spool_.Append(costs.BytesOf(frame));
}

// An anchor is trusted if others lie close on both sides, in the text and in time.
std::vector<Anchor> LongAligner::ChooseBorders(int32_t words, const Text& text) {
  constexpr size_t kNeighbours = 3;
  constexpr int32_t kNearWords = 40;
  constexpr double kNearSeconds = 30;
  PlacedUnits written;
  for (int32_t word = 0; word < words; ++word) AddWritten(text(word), word, written);
  const std::vector<Anchor> chain = ChainAnchors(written, std::exchange(heard_, {}), units_);
  std::vector<Anchor> borders{{0, 0, true}};
  for (size_t i = kNeighbours; i + kNeighbours < chain.size(); ++i) {
    const Anchor& before = chain[i - kNeighbours];
    const Anchor& after = chain[i + kNeighbours];
    if (chain[i].starts_word && after.word - before.word <= kNearWords &&
        (after.frame - before.frame) * frame_shift_ <= kNearSeconds &&
        (chain[i].frame - borders.back().frame) * frame_shift_ >= kWindowSeconds)
      borders.push_back(chain[i]);
  }
  borders.push_back({frames_, words, true});
  return borders;
}

LongAligner::Window LongAligner::Read(const Anchor& from, const Anchor& to,
                                      const Text& text) const {
  Window window{FrameCosts(units_), {}};
  std::array<char, FrameCosts::kFrameBytes> bytes{};
  for (int32_t frame = from.frame; frame < to.frame; ++frame) {
    spool_.Read(uint64_t{bytes.size()} * frame, bytes.size(), bytes.data());
    window.costs.AppendBytes(bytes);
  }
  for (int32_t word = from.word; word < to.word; ++word) window.words.push_back(text(word));
  return window;
}

Alignment LongAligner::AlignWindow(const Window& window, float strictness) const {
  MismatchCosts mismatch;
  for (float* cost : {&mismatch.gap, &mismatch.gap_frame, &mismatch.skip, &mismatch.skipped_unit,
                      &mismatch.wildcard_frame})
    *cost *= strictness;
  constexpr int64_t kLargestArea = 40'000'000;  // Words times frames.
  std::vector<WordRange> band = FindSearchBand(window.words, separator_, window.costs);
  int64_t area = 0;
  for (const WordRange& range : band) area += range.last - range.first;
  if (area > kLargestArea)
    band = MakeDiagonalBand(static_cast<int32_t>(window.words.size()), window.costs);
  return AlignWords(window.words, separator_, window.costs, band, mismatch);
}

// For each unit, over runs of words, when the text is all but forced on the speech.
double LongAligner::MedianCost(const Window& window) const {
  constexpr float kForced = 8;
  constexpr int32_t kUnitsInRun = 30;
  LongAlignment forced;
  MeasureFits(window.words, AlignWindow(window, kForced), window.costs, separator_, 0, frame_shift_,
              forced);
  std::vector<double> means;
  double cost = 0;
  int32_t units = 0;
  for (const WordFit& fit : forced.words) {
    if (fit.begin == fit.end) continue;
    cost += fit.cost + fit.pause_cost;
    if ((units += fit.units) >= kUnitsInRun)
      means.push_back(std::exchange(cost, 0) / std::exchange(units, 0));
  }
  if (means.empty() && units > 0) means.push_back(cost / units);
  return Median(means);
}

LongAlignment LongAligner::Align(int32_t frames, int32_t words, const Text& text) {
  constexpr size_t kMostSampled = 3;
  FillTo(frames);
  const std::vector<Anchor> borders = ChooseBorders(words, text);
  const size_t windows = borders.size() - 1;

  std::vector<double> usual;
  std::vector<double> chance;
  const size_t sampled = std::min(windows, kMostSampled);
  for (size_t i = 0; i < sampled; ++i) {
    const size_t place = (2 * i + 1) * windows / (2 * sampled);
    Window window = Read(borders[place], borders[place + 1], text);
    usual.push_back(MedianCost(window));
    // Backwards, the text keeps its units and its length, but fits nothing. A part of the window
    // would not do, as its share of the words is unknown.
    // Wildcards are left out, or one would take all the speech that the rest does not fit.
    const auto is_wildcard = [](const TextWord& word) { return word.spellings.empty(); };
    if (!std::ranges::all_of(window.words, is_wildcard)) std::erase_if(window.words, is_wildcard);
    std::ranges::reverse(window.words);
    for (TextWord& word : window.words) {
      for (Spelling& spelling : word.spellings) std::ranges::reverse(spelling);
    }
    chance.push_back(MedianCost(window));
  }
  LongAlignment result{.words = {}, .usual_cost = Median(usual), .chance_cost = Median(chance)};

  // A few words may read much the same backwards, and then tell nothing of chance.
  constexpr int32_t kFewWords = 4;
  constexpr double kTypicalChance = 6;
  if (words <= kFewWords) result.chance_cost = std::max(result.chance_cost, kTypicalChance);
  LogVerbose(1, "{} windows; a unit usually costs {:.2f}, and by chance {:.2f}", windows,
             result.usual_cost, result.chance_cost);
  if (result.usual_cost >= kHopelessShare * result.chance_cost) return result;

  // MismatchCosts suit a model for which a unit halfway between right and wrong costs this.
  constexpr double kUsualMidpoint = 4;
  const auto strictness = static_cast<float>(
      std::max(1.0, (result.usual_cost + result.chance_cost) / 2 / kUsualMidpoint));
  for (size_t i = 0; i < windows; ++i) {
    const Window window = Read(borders[i], borders[i + 1], text);
    MeasureFits(window.words, AlignWindow(window, strictness), window.costs, separator_,
                borders[i].frame, frame_shift_, result);
  }
  return result;
}

}  // namespace hearken
