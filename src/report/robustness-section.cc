#include "report/robustness-section.h"

#include <algorithm>
#include <cmath>

#include "base/counted.h"
#include "report/statistics.h"

namespace hearken {
namespace {

Markup Table(std::span<const ConditionScore> scores) {
  Markup html;
  html.Add(R"(<table class="conditions"><tr><th>Condition<th>Errors<th>Right if sure)");
  for (const ConditionScore& score : scores) {
    const ConfidenceBin& sure = score.bins.back();
    html.Add("<tr><td>{}<td>{}<td>{}", DescribeCondition(score.condition),
             HasSpeech(score.condition)
                 ? fmt::format("{:.1f}%", Percent(score.errors, score.words))
                 : fmt::format("{:.0f} words a minute", 60 * score.errors / score.seconds),
             sure.words > 0 ? fmt::format("{:.1f}%", Percent(sure.right, sure.words)) : "–");
  }
  return html.Add("</table>");
}

// A reliability diagram: a dot for each bin, which grows with its words.
Markup DrawCalibration(const ConfidenceBins& clean, const ConfidenceBins& changed) {
  const auto x = [](double share) { return 52 + 350 * share; };
  const auto y = [](double share) { return 264 - 250 * share; };
  Markup svg;
  svg.Add(
      R"(<svg class="calibration" viewBox="0 0 420 304" role="img" aria-label="Words right by confidence">)");
  for (int tick = 0; tick <= 5; ++tick) {
    const double share = tick / 5.0;
    svg.Add(
        R"(<path class="grid" d="M{:.0f} {:.0f}H{:.0f}"/><text x="{:.0f}" y="{:.0f}">{}%</text>)"
        R"(<text class="mid" x="{:.0f}" y="{:.0f}">{:g}</text>)",
        x(0), y(share), x(1), x(0) - 12, y(share) + 4, 20 * tick, x(share), y(0) + 19, share);
  }
  svg.Add(
      R"(<text class="mid" x="{:.0f}" y="300">Confidence</text><path class="ideal" d="M{:.0f} {:.0f}L{:.0f} {:.0f}"/>)",
      x(0.5), x(0), y(0), x(1), y(1));
  for (const auto& [colour, bins] : {std::pair(1, &changed), std::pair(0, &clean)}) {
    for (const ConfidenceBin& bin : *bins) {
      if (bin.words == 0) continue;
      const auto words = static_cast<double>(bin.words);
      svg.Add(
          R"(<circle class="k{}" cx="{:.1f}" cy="{:.1f}" r="{:.1f}"><title>{} right of {}</title></circle>)",
          colour, x(bin.confidence_sum / words), y(bin.right / words),
          std::min(2 + 2.5 * std::log10(words), 11.0), bin.right, bin.words);
    }
  }
  return svg.Add("</svg>");
}

}  // namespace

Markup FormatRobustness(std::span<const ConditionScore> scores) {
  ConfidenceBins changed{};
  for (const ConditionScore& score : scores.subspan(1)) {
    for (size_t i = 0; i < changed.size(); ++i) {
      changed[i].words += score.bins[i].words;
      changed[i].right += score.bins[i].right;
      changed[i].confidence_sum += score.bins[i].confidence_sum;
    }
  }
  return Markup().Add(
      R"(<div class="row"><div class="card"><h3>Errors with changed audio</h3>{}<p class="note">On a sample of )"
      R"({}. A word is sure if its confidence is 0.9 or more.</p></div>)"
      R"(<div class="card"><h3>Words that were right, by confidence</h3>{}<p class="note">)"
      R"(<span class="key k0">as recorded</span><span class="key k1">changed audio</span><br>)"
      "Dots below the line show too much confidence. Larger dots have more words.</p></div></div>",
      Table(scores), Counted(scores[0].words, "word"), DrawCalibration(scores[0].bins, changed));
}

}  // namespace hearken
