#include "feat/transform/cmvn-tables.h"

#include <array>
#include <optional>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "feat/map-features.h"
#include "feat/speaker-table.h"
#include "feat/transform/cmvn.h"
#include "io/scratch.h"
#include "table/table.h"

namespace hearken {
namespace {

constexpr std::string_view kNotFinite = "its features hold NaN or infinity";

// Streams features, and adds those that can be used to the statistics that the caller picks.
class StatsCollector {
 public:
  StatsCollector(const std::string& feats_rspecifier, const std::string& weights_rspecifier)
      : reader_(feats_rspecifier) {
    if (!weights_rspecifier.empty()) weights_.emplace(weights_rspecifier);
  }

  // The key of the next utterance, or null at the end.
  const std::string* Next() {
    entry_ = reader_.Next();
    if (entry_ == nullptr && weights_) weights_->Close();
    return entry_ == nullptr ? nullptr : &entry_->key;
  }

  // False if the current utterance was skipped instead.
  bool AddTo(DoubleMatrix& stats) {
    const Matrix& feats = entry_->value;
    if (feats.empty()) return Skip("it has no frames");
    if (!AllFinite(feats.values())) return Skip(kNotFinite);
    std::span<const float> weights;
    if (weights_) {
      const std::vector<float>* found = weights_->Find(entry_->key);
      if (found == nullptr) return Skip("it is not in --weights");
      weights = *found;
      if (std::ssize(weights) != feats.rows()) {
        return Skip(fmt::format("it has {} weights for {} frames", weights.size(), feats.rows()));
      }
      if (!AllFinite(weights)) return Skip("its weights hold NaN or infinity");
    }
    WithContext(reader_.Where(), [&] { AccumulateCmvnStats(feats, stats, weights); });
    tally_.Done();
    return true;
  }

  Tally& tally() { return tally_; }

 private:
  bool Skip(std::string_view reason) {
    tally_.Skip(entry_->key, reason);
    return false;
  }

  TableReader<Matrix> reader_;
  TableReader<Matrix>::Entry* entry_ = nullptr;
  std::optional<RandomAccessTableReader<std::vector<float>>> weights_;
  Tally tally_;
};

// Holds statistics rather than features, so the features may come in any order, from a pipe.
void CollectBySpeaker(const std::string& spk2utt, StatsCollector& collector,
                      TableWriter<DoubleMatrix>& writer) {
  using Place = std::vector<size_t>;  // The numbers of a speaker and of a listed utterance.
  struct Speaker {
    std::string name;
    size_t end;  // Of its utterances in the list.
    DoubleMatrix stats;
  };
  std::vector<Speaker> speakers;
  ScratchRows listed;
  ScratchMap places;
  TableReader<std::vector<std::string>> reader(spk2utt);
  for (const auto& [name, utterances] : reader) {
    speakers.push_back({name, listed.size() + utterances.size(), {}});
    for (const std::string& utterance : utterances) {
      if (!places.Add(utterance, AsBytes(std::array{speakers.size() - 1, listed.size()}))) {
        const auto first = ArrayFromBytes<Place>(places.Find(utterance).value_or(""));
        throw Error(
            "{}: utterance {} is listed under speaker {} and again under {}; --spk2utt takes "
            "lines of a speaker and then its utterances",
            spk2utt, utterance, speakers[first[0]].name, name);
      }
      listed.Append(utterance);
    }
  }

  int64_t unlisted = 0;
  std::vector<bool> seen(listed.size());
  while (const std::string* key = collector.Next()) {
    if (const std::optional<std::string> bytes = places.Find(*key)) {
      const auto place = ArrayFromBytes<Place>(*bytes);
      collector.AddTo(speakers[place[0]].stats);
      seen[place[1]] = true;
    } else if (unlisted++ == 0) {
      LogInfo("leaving out utterances that {} does not list, such as {}", spk2utt, *key);
    }
  }
  size_t utterance = 0;
  for (const Speaker& speaker : speakers) {
    for (; utterance < speaker.end; ++utterance) {
      if (!seen[utterance]) collector.tally().Skip(listed[utterance], "it has no features");
    }
    if (speaker.stats.empty()) {
      LogWarning("speaker {} has no usable frames, and so no statistics", speaker.name);
    } else {
      writer.Write(speaker.name, speaker.stats);
    }
  }
}

std::vector<int> ParseSkipDims(const std::string& text) {
  std::vector<int> dims;
  if (text.empty()) return dims;
  for (const std::string_view piece : Split(text, ':')) {
    const std::optional<int> dim = ParseNumber<int>(piece);
    if (!dim || *dim < 0) {
      throw UsageError("--skip-dims={} must be column numbers joined by colons, as in 13:14:15",
                       Printable(text));
    }
    dims.push_back(*dim);
  }
  return dims;
}

}  // namespace

void CmvnStatsOptions::Register(Options& options) {
  options.Add("spk2utt", &spk2utt, "Table of each speaker's utterances, to sum by speaker.");
  options.Add("weights", &weights, "Table of vectors with a weight for each frame.");
  options.Add("binary", &binary, "Write in binary, when the output is a file and not a table.");
}

void ComputeCmvnStats(const CmvnStatsOptions& options, const std::string& feats_rspecifier,
                      const std::string& destination) {
  const bool global = !IsTableSpecifier(destination);
  if (global && !options.spk2utt.empty()) {
    throw UsageError("--spk2utt needs a table to write, such as ark:{}", destination);
  }
  StatsCollector collector(feats_rspecifier, options.weights);
  if (global) {
    DoubleMatrix stats;
    while (collector.Next() != nullptr) collector.AddTo(stats);
    collector.tally().RequireSome();
    WriteObject(destination, options.binary, stats);
    collector.tally().Report();
    return;
  }
  TableWriter<DoubleMatrix> writer(destination);
  if (options.spk2utt.empty()) {
    while (const std::string* key = collector.Next()) {
      DoubleMatrix stats;
      if (collector.AddTo(stats)) writer.Write(*key, stats);
    }
  } else {
    CollectBySpeaker(options.spk2utt, collector, writer);
  }
  collector.tally().Finish(writer);
}

void ApplyCmvnOptions::Register(Options& options) {
  options.Add("norm-means", &norm_means, "Subtract the mean; if false, only copy the features.");
  options.Add("norm-vars", &norm_vars, "Normalise the variance as well as the mean.");
  options.Add(
      "reverse", &reverse,
      "Undo the normalisation: give normalised features the mean and variance of the statistics.");
  options.Add("skip-dims", &skip_dims, "Columns to leave alone, from 0, as in 13:14:15.");
  options.Add("utt2spk", &utt2spk, "Table of speakers, when the statistics are by speaker.");
}

void ApplyCmvnToTable(const ApplyCmvnOptions& options, const std::string& stats_source,
                      const std::string& feats_rspecifier, const std::string& feats_wspecifier) {
  const std::vector<int> skip_dims = ParseSkipDims(options.skip_dims);
  if (!options.norm_means) {
    if (options.norm_vars) throw UsageError("--norm-vars=true needs --norm-means=true");
    MapFeatures(feats_rspecifier, feats_wspecifier,
                [](const std::string&, Matrix feats, std::string&) { return feats; });
    return;
  }
  std::optional<SpeakerTable<DoubleMatrix>> table;
  DoubleMatrix global_stats;
  if (IsTableSpecifier(stats_source)) {
    table.emplace(stats_source, options.utt2spk);
  } else if (options.utt2spk.empty()) {
    global_stats = ReadObject<DoubleMatrix>(stats_source);
  } else {
    throw UsageError("--utt2spk needs a table of statistics, such as ark:{0} or scp:{0}",
                     stats_source);
  }
  const auto normalize = [&](const std::string& key, Matrix feats, std::string& why_not) {
    if (!AllFinite(feats.values())) {
      why_not = kNotFinite;
      return Matrix();
    }
    const DoubleMatrix* stats = table ? table->Find(key, why_not) : &global_stats;
    if (stats == nullptr) return Matrix();
    (options.reverse ? ReverseCmvn : ApplyCmvn)(*stats, options.norm_vars, feats, skip_dims);
    return feats;
  };
  MapFeatures(feats_rspecifier, feats_wspecifier, normalize, [&] {
    if (table) table->Close();
  });
}

}  // namespace hearken
