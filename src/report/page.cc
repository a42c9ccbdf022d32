#include "report/page.h"

#include <algorithm>
#include <numeric>

#include "base/counted.h"
#include "base/duration.h"
#include "report/figures.h"
#include "report/robustness-section.h"
#include "report/statistics.h"
#include "report/style.h"

namespace hearken {
namespace {

struct CauseText {
  std::string_view name;
  std::string_view advice;
};

// In the order of Cause.
constexpr std::array<CauseText, 4> kCauses{{
    {"Vocabulary", "The graph lacks a word. Add it to the lexicon and language model."},
    {"Search error", "The reference scores better than the result. Raise --beam or --max-active."},
    {"Language model", "The sound fits, but the language model objects. Give it more such text."},
    {"Acoustics", "The network prefers other words. Check the reference, or train on more audio."},
}};

int CauseOf(const Outcome& outcome) {
  return outcome.diagnosis ? static_cast<int>(outcome.diagnosis->cause) : -1;
}

std::string Duration(double seconds) {
  return seconds < 10 ? fmt::format("{:.2f} s", seconds) : FormatDuration(seconds);
}

Markup Bar(std::span<const double> parts) {
  const double total = std::reduce(parts.begin(), parts.end());
  Markup bar;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] <= 0) continue;
    bar.Add(R"(<i class="k{}" style="width:{:.2f}%"></i>)", i, 100 * parts[i] / total);
  }
  return Markup().Add(R"(<div class="bar">{}</div>)", bar);
}

class Page {
 public:
  explicit Page(const ReportFindings& findings)
      : findings_(findings), outcomes_(findings.outcomes), wrong_(RankWorst(outcomes_)) {
    for (const Outcome& outcome : outcomes_) {
      AddOutcome(outcome, score_);
      seconds_ += outcome.seconds;
    }
  }

  std::string Format() {
    Summary();
    Causes();
    if (!findings_.conditions.empty())
      Section("robustness", "Robustness and confidence", FormatRobustness(findings_.conditions));
    Curves();
    Times();
    Speakers();
    Confusions();
    Utterances();
    return fmt::format(
        R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>{}</title><style>{}</style></head>
<body>{}</body></html>
)",
        EscapeHtml(findings_.title), kReportStyle, body_.text());
  }

 private:
  void Section(std::string_view id, std::string_view heading, const Markup& content) {
    body_.Add("\n<section id=\"{}\"><h2>{}</h2>{}</section>", id, heading, content);
  }

  void Summary() {
    const DecoderSettings& decoder = findings_.decoder;
    body_.Add(
        R"(<header><h1>{}</h1><p class="note">{}, {} of audio, each decoded by itself. Language )"
        "model weight {:g}, word penalty {:g}, beam {:g}{}.</p>",
        findings_.title, Counted(score_.sentences, "utterance"), Duration(seconds_),
        decoder.lm_weight, decoder.word_penalty, decoder.beam,
        decoder.unknown_words ? ", unknown words allowed" : "");
    if (findings_.split_recordings > 0) {
      body_.Add(R"(<p class="note">The utterances include the parts of {}, split at pauses. )"
                "The time after @ is where a part starts.</p>",
                Counted(findings_.split_recordings, "long recording"));
    }
    if (!findings_.skipped.empty()) {
      body_.Add(R"(<details id="skipped"><summary>{} left out of every figure</summary><pre>)",
                Counted(std::ssize(findings_.skipped), "more utterance"));
      for (const std::string& line : findings_.skipped) body_.Add("{}\n", line);
      body_.Add("</pre></details>");
    }
    body_.Add(R"(</header><div class="row small" id="summary">)");
    const auto tile = [&](std::string_view name, std::string_view value, std::string_view note) {
      body_.Add(R"(<div class="card">{}<div class="big">{}</div><p class="note">{}</p></div>)",
                name, value, note);
    };
    const Interval interval = BootstrapErrorRate(outcomes_);
    const bool by_characters = CountsCharacters(outcomes_);
    tile(by_characters ? "Character error rate" : "Word error rate",
         fmt::format("{:.2f}%", ErrorRate(score_)),
         interval.low < interval.high
             ? fmt::format("95% interval: {:.2f}% to {:.2f}%", interval.low, interval.high)
             : "No interval: the utterances' rates do not vary");
    const EditCounts& edits = score_.edits;
    tile(by_characters ? "Character errors" : "Word errors",
         fmt::format("{} in {}", edits.total(), score_.reference_length),
         fmt::format("{} substituted, {} deleted, {} inserted", edits.substitutions,
                     edits.deletions, edits.insertions));
    if (!by_characters) {
      const Score letters = ScoreCharacters(outcomes_, findings_.language);
      tile("Character error rate", fmt::format("{:.2f}%", ErrorRate(letters)),
           fmt::format("{} in {}, not counting spaces", letters.edits.total(),
                       letters.reference_length));
    }
    tile("Wrong utterances", fmt::format("{:.1f}%", 100.0 * wrong_.size() / outcomes_.size()),
         fmt::format("{} of {}", wrong_.size(), outcomes_.size()));
    body_.Add("</div>");
  }

  void Causes() {
    if (wrong_.empty()) return;
    Markup cards;
    std::vector<double> counts;
    for (int cause = 0; cause < std::ssize(kCauses); ++cause) {
      Score score;
      Markup keys;
      for (const size_t i : wrong_) {
        if (CauseOf(outcomes_[i]) != cause) continue;
        AddOutcome(outcomes_[i], score);
        keys.Add("{} {}/{}\n", outcomes_[i].key, outcomes_[i].errors(),
                 outcomes_[i].reference_length());
      }
      counts.push_back(static_cast<double>(score.sentences));
      cards.Add(
          R"(<div class="card"><h3 class="key k{}">{}</h3><p>{}, {}</p><p class="note">{}</p>)",
          cause, kCauses[cause].name, Counted(score.sentences, "utterance"),
          Counted(score.edits.total(), "error"), kCauses[cause].advice);
      if (score.sentences > 0) {
        cards.Add("<details><summary>Which (errors/words)</summary><pre>{}</pre></details>", keys);
      }
      cards.Add("</div>");
    }
    Section("causes", "Why utterances were wrong",
            Markup().Add(R"({}<div class="row small">{}</div>)", Bar(counts), cards));
  }

  void Curves() {
    const std::vector<EpochRecord>& history = findings_.history;
    if (history.empty()) return;
    const EpochRecord& best = *std::ranges::min_element(history, {}, [](const EpochRecord& row) {
      return std::pair(row.valid_error, std::isnan(row.valid_loss) ? -row.epoch : row.valid_loss);
    });
    Markup cards;
    const auto chart = [&](std::string_view name, auto train, auto valid) {
      if (std::isnan(best.*valid)) return;
      std::vector<CurvePoint> points;
      points.reserve(history.size());
      for (const EpochRecord& row : history) points.push_back({row.epoch, row.*train, row.*valid});
      cards.Add(
          R"(<div class="card"><h3>{}</h3>{}<p class="note">At epoch {}, the best: )"
          R"(<span class="key k0">training {:.2f}</span><span class="key k1">validation {:.2f})"
          "</span></p></div>",
          name, DrawCurves(name, points, best.epoch), best.epoch, best.*train, best.*valid);
    };
    chart("Loss per utterance", &EpochRecord::train_loss, &EpochRecord::valid_loss);
    chart("Token error, %", &EpochRecord::train_error, &EpochRecord::valid_error);
    Section("training", "Training, epoch by epoch",
            Markup().Add(R"(<div class="row">{}</div>)", cards));
  }

  static Markup TimeCard(std::string_view name, const Stages& stages) {
    std::vector<double> parts;
    Markup keys;
    for (const auto& [stage, seconds] : stages) {
      keys.Add(R"(<span class="key k{}">{} {}</span>)", parts.size(), stage, Duration(seconds));
      parts.push_back(seconds);
    }
    const double total = std::reduce(parts.begin(), parts.end());
    if (total <= 0) return {};
    return Markup().Add(R"(<div class="card"><h3>{}: {}</h3>{}<p class="note">{}</p></div>)", name,
                        Duration(total), Bar(parts), keys);
  }

  void Times() {
    Stages training{{"forward", 0}, {"backward", 0},   {"CTC", 0},
                    {"update", 0},  {"validation", 0}, {"waiting for data", 0}};
    for (const EpochRecord& row : findings_.history) {
      const std::array seconds{row.time.forward, row.time.backward,      row.time.ctc,
                               row.time.update,  row.validation_seconds, row.time.waiting};
      for (size_t i = 0; i < seconds.size(); ++i) training[i].second += seconds[i];
    }
    Section("time", "Where the time went",
            Markup().Add(R"(<div class="row">{}{}</div>)", TimeCard("Training", training),
                         TimeCard("Decoding", findings_.decoding_time)));
  }

  void Speakers() {
    constexpr size_t kOpen = 12;
    constexpr size_t kMost = 1000;
    const auto speakers = ScoreSpeakers(outcomes_);
    if (speakers.size() == 1 && speakers[0].first.empty()) return;
    const double highest = std::max(ErrorRate(speakers[0].second), 1.0);
    const auto table = [&](size_t begin, size_t end) {
      Markup html;
      html.Add(R"(<table><tr><th>Speaker<th class="wide">Utterances<th>Words<th>Errors<th>Rate)"
               R"(<th class="wide">)");
      for (size_t i = begin; i < std::min(end, speakers.size()); ++i) {
        const auto& [name, score] = speakers[i];
        html.Add(R"(<tr><td>{}<td class="wide">{}<td>{}<td>{}<td>{:.1f}%<td class="wide">)"
                 R"(<i class="k0" style="width:{:.0f}%"></i>)",
                 name.empty() ? "(unknown)" : name, score.sentences, score.reference_length,
                 score.edits.total(), ErrorRate(score), 100 * ErrorRate(score) / highest);
      }
      return html.Add("</table>");
    };
    Markup content = table(0, kOpen);
    if (speakers.size() > kOpen) {
      content.Add("<details><summary>The next {} of {} speakers</summary>{}</details>",
                  std::min(speakers.size(), kMost) - kOpen, speakers.size(), table(kOpen, kMost));
    }
    Section("speakers", "Word errors by speaker",
            Markup().Add(R"(<div class="card">{}</div>)", content));
  }

  void Confusions() {
    constexpr size_t kShown = 10;
    if (wrong_.empty()) return;
    Markup cards;
    const auto card = [&](std::string_view name, std::vector<Confusion> list) {
      if (list.empty()) return;
      list.resize(std::min(list.size(), kShown));
      cards.Add(R"(<div class="card"><h3>{}</h3><table class="pairs">)", name);
      for (const auto& [said, heard, count] : list) {
        cards.Add("<tr><td><bdi>{}</bdi>{}<bdi>{}</bdi><td>{}", said,
                  said.empty() || heard.empty() ? "" : " → ", heard, count);
      }
      cards.Add("</table></div>");
    };
    card("Said → heard", CountConfusions(outcomes_, Edit::kSubstitution));
    card("Deleted", CountConfusions(outcomes_, Edit::kDeletion));
    card("Inserted", CountConfusions(outcomes_, Edit::kInsertion));
    card("Not in the vocabulary", CountUnknownWords(outcomes_));
    Section("confusions", "Commonest confusions",
            Markup().Add(R"(<div class="row small">{}</div>)", cards));
  }

  Markup Utterance(size_t index) const {
    const Outcome& outcome = outcomes_[index];
    Markup html;
    html.Add("\n<article class=\"card\">");
    if (outcome.diagnosis) {
      html.Add(R"(<span class="tag k{}">{}</span>)", CauseOf(outcome),
               kCauses[CauseOf(outcome)].name);
    }
    html.Add(R"(<h3>{}</h3><p class="note">{} in {}. {}</p><div class="diff" dir="auto">)"
             R"(<span class="note"><bdi>said</bdi><bdi>heard</bdi></span>)",
             outcome.key, Counted(outcome.errors(), "error"),
             Counted(outcome.reference_length(), "word"),
             outcome.diagnosis ? outcome.diagnosis->evidence : "");
    for (const auto& [edit, said, heard] : outcome.words) {
      if (edit == Edit::kCorrect) {
        html.Add("<span><span>{}</span><span>{}</span></span>", said, heard);
      } else {
        html.Add("<span><del>{}</del><ins>{}</ins></span>", said.empty() ? "–" : said,
                 heard.empty() ? "–" : heard);
      }
    }
    html.Add("</div>");
    for (const auto* parts : {&findings_.players, &findings_.figures}) {
      if (const auto part = parts->find(index); part != parts->end()) html.Add("{}", part->second);
    }
    return html.Add("</article>");
  }

  // The worst, and any others that have a figure.
  void Utterances() {
    Markup cards;
    for (size_t rank = 0; rank < wrong_.size(); ++rank) {
      if (rank < findings_.worst || findings_.figures.contains(wrong_[rank])) {
        cards.Add("{}", Utterance(wrong_[rank]));
      }
    }
    for (const auto& [index, figure] : findings_.figures) {
      if (outcomes_[index].errors() == 0) cards.Add("{}", Utterance(index));
    }
    if (cards.text().empty()) return;
    Section(
        "worst", wrong_.empty() ? "Examples" : "The worst utterances",
        Markup().Add(R"(<p class="note">Scores are natural logarithms. Under a spectrogram are )"
                     "the units' probabilities; the grey line is the blank's.</p>{}",
                     cards));
  }

  const ReportFindings& findings_;
  const std::vector<Outcome>& outcomes_;
  std::vector<size_t> wrong_;
  Score score_;
  double seconds_ = 0;
  Markup body_;
};

}  // namespace

std::string FormatPage(const ReportFindings& findings) { return Page(findings).Format(); }

}  // namespace hearken
